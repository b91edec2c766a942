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
  Matrix h_mat;
  h_mat.side = 10;
  cudaMalloc(&h_mat.data, sizeof(result));

  Matrix* d_mat;
  cudaMalloc(&d_mat, sizeof(Matrix));
  cudaMemcpy(d_mat, &h_mat, sizeof(Matrix),
             cudaMemcpyHostToDevice);

  fill<<<dim3(2, 2), dim3(5, 5)>>>(d_mat);
  cudaMemcpy(result, h_mat.data, sizeof(result),
             cudaMemcpyDeviceToHost);
  printf("last cell: %g\n", result[9][9]);
  cudaFree(h_mat.data);
  cudaFree(d_mat);
}
