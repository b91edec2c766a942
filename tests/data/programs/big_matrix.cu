__global__ void scramble(unsigned* cells, unsigned count) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) cells[i] = i * 2654435761u;
}

int main() {
  const unsigned count = 1000 * 1003;
  unsigned* cells;
  cudaMalloc(&cells, count * sizeof(unsigned));
  scramble<<<(count + 255) / 256, 256>>>(cells, count);
  cudaDeviceSynchronize();
  cudaFree(cells);
}
