#include <algorithm>
#include <cstdio>
#include <vector>

struct Counter {
  int value;
  Counter(int start) {
    value = start;
  }
};

int twice(int x) {
  return 2 * x;
}

int main() {
  Counter counter(20);
  int answer = twice(counter.value) + 2;
  std::vector<int> sorted = {3, 1, 2};
  std::sort(sorted.begin(), sorted.end());
  long total = 0;
  for (int i = 0; i < 3000000; i++) {
    total += twice(i);
  }
  printf("%d %ld\n", answer, total);
  return 7;
}
