// Formats for which a kernel's printf gives the same text each time.
#include <cstdio>

__global__ void print(int zero) {
  printf("[%*d] [%-*d] [%*d] [%*.2f] %d\n", 5, 42, 5, 42, -5, 42, 8, 1.5, 7);
  printf("[%lu %llu %ld %lld] %d\n", 5000000000ul, 5000000000ull, -5000000000l, -5000000000ll, 7);
  printf("[%hd %hu %i %u %X] %d\n", (short)-3, (unsigned short)65535, -1, -1, 255, 7);
  printf("[%lf %5.1lf %F %a %E %G %.f] %d\n", 1.5, 2.25, 1.5, 1.5, 1.5, 1.5, 1.5, 7);
  printf("[%f %e %.d] %d\n", 1.0 / zero, 0.0, 0, 7);
  printf("[%s %p %5s|%-5s|%.2s] %d\n", (char*)(size_t)zero, (void*)(size_t)zero, "ab", "ab", "abcd", 7);
  printf("[%c%c%5c %#x %#o %+d % d %05d] %d%%\n", 'a', 98, 'c', 255, 8, 1, 1, 1, 7);
  printf("%d\n", printf("%d %s\n", 1, "x"));
  printf("[%zu %zu]\n", sizeof(int), sizeof(double));  // unknown
}

int main() {
  print<<<1, 1>>>(0);
  return cudaDeviceSynchronize();
}
