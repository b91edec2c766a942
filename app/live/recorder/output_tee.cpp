#include "live/recorder/output.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

namespace warpstep::recorder {
namespace {

[[noreturn]] void fail() {
  throw UserError("cannot make a pipe for the program's output: " + std::generic_category().message(errno));
}

bool is_one_file(int one, int other) {
  struct stat first {};
  struct stat second {};
  return fstat(one, &first) == 0 && fstat(other, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

/// False when nobody reads it any more. The program would not have heard of any other failure either.
bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(descriptor, text.data(), text.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN) return errno != EPIPE;
    pollfd room{descriptor, POLLOUT};
    if (count < 0) poll(&room, 1, -1);
    text.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

}  // namespace

OutputTee::OutputTee() : closing_(eventfd(0, EFD_CLOEXEC)) {
  if (closing_.get() < 0) fail();
  for (int i = 0; i < std::ssize(channels_); ++i) {
    Channel& channel = channels_[i];
    channel.original = Descriptor(fcntl(STDOUT_FILENO + i, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    if (i > 0 && is_one_file(STDOUT_FILENO, STDERR_FILENO)) break;
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail();
    channel.read_end = Descriptor(ends[0]);
    channel.write_end = Descriptor(ends[1]);
  }
  thread_ = std::thread([this] { pump(); });
}

OutputTee::~OutputTee() {
  eventfd_write(closing_.get(), 1);
  thread_.join();
}

std::shared_ptr<void> OutputTee::divert() {
  dup2(channels_[0].write_end.get(), STDOUT_FILENO);
  dup2(channels_[channels_[1].write_end.get() < 0 ? 0 : 1].write_end.get(), STDERR_FILENO);
  return {nullptr, [this](void*) {
            dup2(channels_[0].original.get(), STDOUT_FILENO);
            dup2(channels_[1].original.get(), STDERR_FILENO);
            for (Channel& channel : channels_) channel.write_end = Descriptor();
          }};
}

void OutputTee::pump() {
  // A closed pipe must end the program, as it would unwatched, and not Warpstep.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  while (true) {
    std::array<pollfd, 3> waiting = {
        {{channels_[0].read_end.get(), POLLIN}, {channels_[1].read_end.get(), POLLIN}, {closing_.get(), POLLIN}}};
    poll(waiting.data(), waiting.size(), -1);
    for (std::size_t i = 0; i < channels_.size(); ++i) {
      if (waiting[i].revents != 0) pass_on(channels_[i]);
    }
    if (waiting.back().revents != 0) return;
  }
}

void OutputTee::pass_on(Channel& channel) {
  std::array<char, 1U << 16U> room;
  std::unique_lock lock(mutex_);
  const std::string_view text(room.data(),
                              std::max<ssize_t>(0, read(channel.read_end.get(), room.data(), room.size())));
  channel.received += text.size();
  keep(text, &channel != channels_.data());
  lock.unlock();
  const bool goes_on = !text.empty() && write_all(channel.original.get(), text);
  lock.lock();
  channel.passed_on += text.size();
  if (!goes_on) channel.read_end = Descriptor();
  passed_on_.notify_all();
}

void OutputTee::keep(std::string_view text, bool is_error) {
  if (text.empty() || kept_.size() >= max_kept_output) return;
  text = text.substr(0, max_kept_output - kept_.size());
  if (is_error && (error_parts_.empty() || error_parts_.back().end() != kept_.size()))
    error_parts_.push_back({kept_.size(), 0});
  if (is_error) error_parts_.back().size += text.size();
  kept_ += text;
  if (kept_.size() == max_kept_output) kept_ += output_cut_notice;
}

std::string OutputTee::take() {
  std::unique_lock lock(mutex_);
  for (const Channel& channel : channels_) {
    // A child of the program may print for ever, so this waits only for what is there now.
    int unread = 0;
    ioctl(channel.read_end.get(), FIONREAD, &unread);
    const std::uint64_t due = channel.received + unread;
    passed_on_.wait(lock, [&] { return channel.passed_on >= due || channel.read_end.get() < 0; });
  }
  return kept_.substr(std::exchange(taken_, kept_.size()));
}

std::vector<AddressRange> OutputTee::error_parts() const {
  const std::scoped_lock lock(mutex_);
  std::vector<AddressRange> parts;
  for (const AddressRange part : error_parts_) {
    if (part.begin < taken_) parts.push_back({part.begin, std::min(part.end(), taken_) - part.begin});
  }
  return parts;
}

}  // namespace warpstep::recorder
