#include <cstdlib>

struct Node {
  float* values;
  Node* next;
};

__global__ void set_even(float* values) { values[2 * threadIdx.x] = threadIdx.x + 1; }

int* escape() {
  int local = 1;
  int* volatile address = &local;
  return address;
}

int main() {
  int rows = 3, cols = 8;
  float* unset;
  float* null = nullptr;
  int* dead = escape();
  Node host = {nullptr, nullptr};
  cudaMalloc(&host.values, rows * cols * sizeof(float));
  Node* device;
  cudaMalloc(&device, sizeof(Node));
  cudaMemcpy(device, &host, sizeof(Node), cudaMemcpyHostToDevice);
  set_even<<<1, 12>>>(host.values);
  cudaDeviceSynchronize();
  double* lost = (double*)malloc(5 * sizeof(double));
  lost = nullptr;
  cudaFree(host.values);
  cudaFree(device);
  (void)unset, (void)null, (void)dead, (void)lost;
}
