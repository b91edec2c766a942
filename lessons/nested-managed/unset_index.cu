#include <cstdio>

const int BIRDS = 2, GENES = 6;

struct Bird {
  float* genes;
  double* fitness;
};

__global__ void rate(Bird* flock) {
  Bird& bird = flock[threadIdx.x];
  double total = 0;
  for (int g = 0; g < GENES; g++)
    total += bird.genes[g];
  *bird.fitness = total;
}

int main() {
  Bird* flock;
  cudaMallocManaged(&flock,
                    BIRDS * sizeof(Bird));
  size_t bytes = GENES * sizeof(float);
  for (int b = 0; b < BIRDS; b++) {
    cudaMallocManaged(&flock[b].genes, bytes);
    cudaMallocManaged(&flock[b].fitness,
                      sizeof(double));
    for (int g = 0; g < GENES; g++)
      flock[b].genes[g] = 10 * b + g;
    *flock[b].fitness = 0;
  }

  rate<<<1, BIRDS>>>(flock);
  cudaDeviceSynchronize();
  int best;
  for (int b = 0; b < BIRDS; b++)
    if (*flock[b].fitness > 100) best = b;
  printf("best: %g\n", *flock[best].fitness);

  for (int b = 0; b < BIRDS; b++) {
    cudaFree(flock[b].genes);
    cudaFree(flock[b].fitness);
  }
  cudaFree(flock);
}
