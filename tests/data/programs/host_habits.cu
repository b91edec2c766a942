// Host code that watching could disturb. The first argument chooses one; the tests find lines by their comments.
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <thread>

__global__ void increment(int* cells) { cells[threadIdx.x] += 1; }

void work_on(int* mine) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  for (int round = 0; round < 200; round++) {
    for (int i = 0; i < 32; i++) mine[i] = round;
    increment<<<1, 32, 0, stream>>>(mine);
    cudaStreamSynchronize(stream);
  }
  cudaStreamDestroy(stream);
}

// The kernel has the first 32 cells, and the files use the rest of that page.
void use_files(int* cells, const char* name) {
  int* rest = cells + 32;
  for (int i = 0; i < 512; i++) rest[i] = i;
  increment<<<1, 32>>>(cells);
  std::ofstream(name).write((char*)rest, 2048);
  std::ifstream(name).read((char*)(rest + 1), 2048);
  FILE* file = fopen(name, "w+");
  setvbuf(file, nullptr, _IONBF, 0);
  size_t count = fwrite(rest, sizeof(int), 512, file);
  rewind(file);
  count += fread(rest + 1, sizeof(int), 512, file);
  // It asks for the kernel's cells too, but the file has ended.
  count += read(fileno(file), cells, 4096);
  fclose(file);
  printf("%zu %d\n", count, rest[512]);
}

// One thread waits for input that never comes, while another is early for a kernel's results and runs them as code.
void blunder(int* cells) {
  int ends[2];
  pipe(ends);
  increment<<<1, 32>>>(cells);
  std::thread([=] { char byte; read(ends[0], &byte, 1); }).detach();
  usleep(20000);
  printf("%d\n", cells[0]);  // early
  ((void (*)())cells)();
}

void keep_a_block(bool is_last) {
  static float* kept = nullptr;
  if (kept == nullptr) cudaMalloc(&kept, 1024);
  if (is_last) cudaFree(kept);
}

void clear(int* cells) { cudaMemset(cells, 0, 4); }  // busy

int main(int, char** argv) {
  auto is = [&](const char* what) { return strcmp(argv[1], what) == 0; };
  int* cells;
  cudaMallocManaged(&cells, 4096);
  memset(cells, 0, 4096);
  if (is("neighbours")) {
    std::thread one(work_on, cells), other(work_on, cells + 32);
    one.join();
    other.join();
    printf("%d %d\n", cells[0], cells[32]);
  }
  if (is("files")) use_files(cells, argv[2]);
  if (is("blunder")) blunder(cells);
  if (is("leave")) {
    std::thread([=] {
      usleep(20000);
      work_on(cells);
      printf("%d\n", cells[0]);
      cudaFree(cells);
      if (strcmp(argv[3], "exit") == 0) exit(0);
    }).detach();
    pthread_exit(nullptr);
  }
  if (is("static")) {
    keep_a_block(false);
    cells[0] = 1;  // between
    keep_a_block(true);
  }
  if (is("alarm")) {
    signal(SIGALRM, SIG_IGN);
    ualarm(1000, 1000);
    cells[0] += 1;  // first
    cells[0] += 2;
    cells[0] += 3;
    cells[0] += 4;
    ualarm(0, 0);
  }
  while (is("busy"))
    clear(cells);
  cudaFree(cells);
}
