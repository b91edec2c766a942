// Block 0 sets a flag, and so is quick when it runs first. In any other order the rest count for hours.
#include <cstdio>

__global__ void count_unless_set(int* flag, unsigned long long* counts) {
  if (blockIdx.x == 0) {
    atomicExch(flag, 1);
  } else if (atomicAdd(flag, 0) == 0) {
    for (unsigned long long i = 0; i < 1000000000000; ++i) counts[blockIdx.x] += i;
  }
}

int main() {
  int* flag;
  unsigned long long* counts;
  cudaMallocManaged(&flag, sizeof(int));
  cudaMallocManaged(&counts, 2 * sizeof(unsigned long long));
  *flag = counts[0] = counts[1] = 0;
  count_unless_set<<<2, 1>>>(flag, counts);
  cudaDeviceSynchronize();
  printf("%llu\n", counts[1]);
  cudaFree(flag);
  cudaFree(counts);
}
