// Each program here runs the scenario that its argument names. A comment `//! name severity kind words` on a line says
// that the scenario has such a finding there, with those words in it; a scenario has no findings but those.
// One whose name starts with `hang_` could hang a GPU, and is only simulated.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

inline std::map<std::string, void (*)()>& scenarios() {
  static std::map<std::string, void (*)()> all;
  return all;
}
#define SCENARIO(name)                                \
  void name();                                        \
  bool name##_is_known = (scenarios()[#name] = name); \
  void name()

// Device memory that starts as 0, 1, 2, ...
template <class T>
T* counting(int count) {
  std::vector<T> values(count);
  for (int i = 0; i < count; i++) values[i] = i;
  T* device;
  cudaMalloc(&device, count * sizeof(T));
  cudaMemcpy(device, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}

int main(int, char** argv) {
  scenarios().at(argv[1])();
  if (!strstr(argv[1], "unwaited")) cudaDeviceReset();
}
