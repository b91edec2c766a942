#include <cstdio>

__global__ void copy(const int* from, int* to) { to[threadIdx.x] = from[threadIdx.x]; }

int main(int, char** argv) {
  int *input, *output, *other;
  cudaMallocManaged(&input, 32 * sizeof(int));
  cudaMallocManaged(&output, 64 * sizeof(int));
  cudaMallocManaged(&other, sizeof(int));
  for (int i = 0; i < 32; i++) input[i] = i;
  copy<<<1, 32>>>(input, output);
  switch (argv[1][0]) {
    case 'r': printf("%d\n", input[3]); break;
    case 'u': *other = output[40] = input[5]; break;
    case 'w': input[3] = input[4]; break;
    case 'o': printf("%d\n", output[3]); break;
  }
  cudaDeviceSynchronize();
  printf("%d\n", output[7]);
  cudaFree(input);
  cudaFree(output);
  cudaFree(other);
}
