#include <cstdio>

struct Matrix {
  float* data;
  int side;
};

__global__ void fill(Matrix mat) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int offset = y * mat.side + x;
  mat.data[offset] = offset;

  mat.side = -1;  // Only this thread's copy.
  if (offset == 0)
    printf("kernel: side = %d\n", mat.side);
}

int main() {
  float result[10][10];
  Matrix mat;
  mat.side = 10;
  cudaMalloc(&mat.data, sizeof(result));

  fill<<<dim3(2, 2), dim3(5, 5)>>>(mat);
  cudaMemcpy(result, mat.data, sizeof(result),
             cudaMemcpyDeviceToHost);
  printf("host:   side = %d\n", mat.side);
  printf("last cell: %g\n", result[9][9]);
  cudaFree(mat.data);
}
