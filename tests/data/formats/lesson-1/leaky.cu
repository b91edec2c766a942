int main() {
  float* p;
  cudaMalloc(&p, 16);
  cudaFree(p);
  cudaMalloc(&p, 16);
}
