// Cooperative groups, counted barriers, libcu++ atomics and the device's heap.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>
#include <cuda/atomic>
namespace cg = cooperative_groups;

__managed__ int cells[512], results[8];

__global__ void rotate(int rounds) {
  cg::grid_group grid = cg::this_grid();
  cells[grid.thread_rank()] = grid.thread_rank();
  for (int round = 0; round < rounds; round++) {
    grid.sync();
    const int next = cells[(grid.thread_rank() + 77) % grid.size()];
    grid.sync();
    cells[grid.thread_rank()] = next + round;
  }
}

__global__ void tiles() {
  __shared__ cg::block_tile_memory<128> scratch;
  __shared__ int staged[128];
  cg::thread_block block = cg::this_thread_block(scratch);
  const int rank = block.thread_rank();
  auto eight = cg::tiled_partition<8>(block);
  auto wide = cg::tiled_partition<64>(block);
  const int scanned = cg::inclusive_scan(eight, rank);
  staged[rank] = scanned;
  wide.sync();
  const int total = cg::reduce(wide, staged[rank ^ 63], cg::plus<int>());
  if (rank == 127) results[0] = scanned, results[1] = total;
  if (rank % 3 == 0) {
    cg::coalesced_group few = cg::coalesced_threads();
    const int sum = cg::reduce(few, rank, cg::plus<int>());
    if (few.thread_rank() == 0) atomicAdd(&results[2], sum);
  }
}

__global__ void hand_over() {
  __shared__ int slot[32];
  for (int round = 1; round <= 3; round++) {
    if (threadIdx.x < 32) {
      slot[threadIdx.x] = round * threadIdx.x;
      asm volatile("bar.arrive 1, 64;");
      asm volatile("bar.sync 2, 64;");
    } else {
      asm volatile("bar.sync 1, 64;");
      atomicAdd(&results[3], slot[63 - threadIdx.x]);
      asm volatile("bar.arrive 2, 64;");
    }
  }
}

__global__ void relay() {
  cuda::atomic_ref<int, cuda::thread_scope_device> turn(results[4]);
  while (turn.load(cuda::memory_order_acquire) != gridDim.x - 1 - blockIdx.x) {}
  results[5] = 10 * results[5] + blockIdx.x;
  turn.fetch_add(1, cuda::memory_order_release);
}

struct Shape { __device__ virtual int area() const = 0; __device__ virtual ~Shape() {} };
struct Square : Shape { int side; __device__ Square(int side) : side(side) {} __device__ int area() const override { return side * side; } };
__device__ Shape* shapes[16];
__global__ void make() { shapes[threadIdx.x] = new Square(threadIdx.x); results[7] = malloc(1 << 30) == nullptr; }
__global__ void use() { atomicAdd(&results[6], shapes[15 - threadIdx.x]->area()); delete shapes[15 - threadIdx.x]; }

int main() {
  int rounds = 3;
  void* arguments[] = {&rounds};
  printf("%d\n", cudaLaunchCooperativeKernel((void*)rotate, 8, 64, arguments));
  tiles<<<1, 128>>>();
  hand_over<<<1, 64>>>();
  relay<<<5, 1>>>();
  make<<<1, 16>>>();
  use<<<1, 16>>>();
  printf("%d\n", cudaDeviceSynchronize());
  printf("%d %d\n", cells[0], cells[511]);
  for (int i = 0; i < 8; i++) printf("%d\n", results[i]);
}
