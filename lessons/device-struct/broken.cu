#include <cstdio>

struct Matrix {
  float* data;
  int side;
};

__global__ void fill(Matrix* mat) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int offset = y * mat->side + x;
  mat->data[offset] = offset;
}

int main() {
  float result[10][10];
  Matrix* mat;
  cudaMalloc(&mat, sizeof(Matrix));
  cudaMalloc(&mat->data, sizeof(result));
  mat->side = 10;

  fill<<<dim3(2, 2), dim3(5, 5)>>>(mat);
  cudaMemcpy(result, mat->data, sizeof(result),
             cudaMemcpyDeviceToHost);
  printf("last cell: %g\n", result[9][9]);
  cudaFree(mat->data);
  cudaFree(mat);
}
