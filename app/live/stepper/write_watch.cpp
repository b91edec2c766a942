#include "live/stepper/write_watch.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

namespace warpstep::stepper {
namespace {

/// Reading a smaller buffer again costs less than watching it.
constexpr std::uint64_t min_watched_size = 512U << 10U;

// The kernel's interface, which the headers of older systems lack.
constexpr long sys_pidfd_open = 434;
constexpr long sys_pidfd_getfd = 438;
constexpr std::uint64_t feature_wp_unpopulated = 1U << 13U;
constexpr std::uint64_t feature_wp_async = 1U << 15U;
constexpr std::uint64_t scan_wp_matching = 1;
constexpr std::uint64_t scan_check_wp_async = 2;
constexpr std::uint64_t page_is_written = 2;

struct PageRegion {
  Address start = 0;
  Address end = 0;
  std::uint64_t categories = 0;
};

struct PageScan {
  std::uint64_t size = sizeof(PageScan);
  std::uint64_t flags = scan_wp_matching | scan_check_wp_async;
  Address start = 0;
  Address end = 0;
  Address walk_end = 0;
  PageRegion* vec = nullptr;
  std::uint64_t vec_len = 0;
  std::uint64_t max_pages = 0;
  std::uint64_t category_inverted = 0;
  std::uint64_t category_mask = page_is_written;
  std::uint64_t category_anyof_mask = 0;
  std::uint64_t return_mask = page_is_written;
};

constexpr unsigned long pagemap_scan = _IOWR('f', 16, PageScan);

}  // namespace

void WriteWatch::start(pid_t process, int descriptor) {
  if (descriptor < 0) return;
  const Descriptor handle(static_cast<int>(syscall(sys_pidfd_open, process, 0)));
  faults_ = Descriptor(static_cast<int>(syscall(sys_pidfd_getfd, handle.get(), descriptor, 0)));
  page_map_ = Descriptor(open(fmt::format("/proc/{}/pagemap", process).c_str(), O_RDONLY | O_CLOEXEC));
  uffdio_api api{UFFD_API, feature_wp_async | feature_wp_unpopulated};
  if (page_map_.get() < 0 || ioctl(faults_.get(), UFFDIO_API, &api) != 0) stop();
}

std::optional<std::vector<AddressRange>> WriteWatch::take_written(AddressRange pages) const {
  std::vector<AddressRange> written;
  std::array<PageRegion, 256> found;
  for (Address next = pages.begin; next < pages.end();) {
    PageScan scan{.start = next, .end = pages.end(), .vec = found.data(), .vec_len = found.size()};
    const int count = ioctl(page_map_.get(), pagemap_scan, &scan);
    if (count < 0 || scan.walk_end <= next) return std::nullopt;
    for (const PageRegion& region : std::span(found).first(count))
      written.push_back({region.start, region.end - region.start});
    next = scan.walk_end;
  }
  return written;
}

void WriteWatch::begin_watching(RegionId owner, AddressRange pages) {
  std::erase_if(watched_, [&](const auto& other) {
    return other.first == owner || other.second.contains(pages.begin) || pages.contains(other.second.begin);
  });
  uffdio_register request{{pages.begin, pages.size}, UFFDIO_REGISTER_MODE_WP};
  if (ioctl(faults_.get(), UFFDIO_REGISTER, &request) == 0 && take_written(pages)) watched_[owner] = pages;
}

std::vector<bool> WriteWatch::take(RegionId owner, AddressRange range, std::uint64_t part_size) {
  std::vector<bool> parts((range.size + part_size - 1) / part_size, true);
  if (faults_.get() < 0 || range.size < min_watched_size) return parts;
  // The pages at its ends may hold other buffers too.
  const Address first = align_up(range.begin, system_page_size);
  const AddressRange pages{first, range.end() / system_page_size * system_page_size - first};
  const auto known = watched_.find(owner);
  const bool is_known = known != watched_.end() && known->second.begin == first && known->second.size == pages.size;
  const auto written = is_known ? take_written(pages) : std::nullopt;
  if (!written) {
    begin_watching(owner, pages);
    return parts;
  }
  const auto mark = [&](Address begin, Address end) {
    for (std::uint64_t part = (begin - range.begin) / part_size; begin < end && part * part_size < end - range.begin;)
      parts[part++] = true;
  };
  parts.flip();
  mark(range.begin, pages.begin);
  mark(pages.end(), range.end());
  for (const AddressRange run : *written) mark(run.begin, run.end());
  return parts;
}

}  // namespace warpstep::stepper
