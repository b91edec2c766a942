#include "live/toolchain/cache.h"

#include <algorithm>
#include <span>

#include "core/base/files.h"
#include "core/base/wire.h"
#include "live/toolchain/phase_store.h"
#include "live/toolchain/source_files.h"

namespace warpstep::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t manifest_format = 3;
constexpr std::size_t max_entries = 200;

struct Manifest {
  std::uint32_t format = manifest_format;
  std::string recipe;
  Sources sources;
  std::vector<CompilerMessage> messages;
  bool links_driver = false;
  InstalledFiles installed;
  std::string surroundings;

  void serialize(auto& io) { io(format, recipe, sources, messages, links_driver, installed, surroundings); }
};

/// The names in each `__has_include("name")` and `__has_include(<name>)`.
std::vector<std::string_view> headers_asked_about(std::string_view text) {
  std::vector<std::string_view> names;
  for (std::size_t at = 0; (at = text.find("__has_include", at)) != std::string_view::npos;) {
    at = text.find_first_of("\"<\n", at);
    if (at == std::string_view::npos || text[at] == '\n') continue;
    ++at;
    names.push_back(text.substr(at, text.find_first_of("\">\n", at) - at));
  }
  return names;
}

/// Changes when a new file could be found in place of a header, or where there was none.
std::string survey(const Manifest& manifest, const CacheKey& key) {
  std::vector<std::string_view> installed;
  installed.reserve(manifest.installed.headers.size());
  for (const Stamp& header : manifest.installed.headers) installed.push_back(header.path);
  std::string all = key.folders.rivals(installed);
  for (const SourceFile& header : std::span(manifest.sources.files).subspan(key.sources.size())) {
    all += key.folders.namesakes(header.compiled_name);
  }
  for (const SourceFile& file : manifest.sources.files) {
    const fs::path folder = fs::path(file.compiled_name).parent_path();
    for (const std::string_view name : headers_asked_about(file.text)) {
      all += key.folders.namesakes((fs::path("any") / name).string());
      if (!folder.empty()) all += key.folders.namesakes((folder / name).string());
    }
  }
  return all;
}

bool has_same_texts(const Manifest& manifest, const CacheKey& key) {
  const std::span files = manifest.sources.files;
  const auto is_unchanged = [&](const SourceFile& header) {
    const auto has_text = [&](const std::string& name) {
      return read_header(key.folders.resolve(name)) == header.text;
    };
    return has_text(header.compiled_name) && std::ranges::all_of(header.aliases, has_text);
  };
  return files.size() >= key.sources.size() &&
         std::ranges::equal(files.first(key.sources.size()), key.sources, {}, &SourceFile::text, &SourceFile::text) &&
         std::ranges::all_of(files.subspan(key.sources.size()), is_unchanged);
}

bool is_current(const Manifest& manifest, const CacheKey& key) {
  return manifest.recipe == key.recipe && has_same_texts(manifest, key) &&
         std::ranges::all_of(manifest.installed.headers, &Stamp::holds) &&
         std::ranges::all_of(manifest.installed.others, &Stamp::holds) &&
         survey(manifest, key) == manifest.surroundings;
}

std::optional<Program> open_entry(const fs::path& entry, const CacheKey& key,
                                  bool (*fits)(const Manifest&, const CacheKey&)) {
  std::error_code ignored;
  if (!fs::exists(entry / "program", ignored)) return std::nullopt;
  try {
    const std::string bytes = read_file(entry / "manifest");
    auto manifest = wire::decode<Manifest>({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()});
    if (!manifest || manifest->format != manifest_format || !fits(*manifest, key)) return std::nullopt;
    fs::last_write_time(entry, fs::file_time_type::clock::now(), ignored);
    return Program{std::move(manifest->sources), entry / "program", std::move(manifest->messages),
                   manifest->links_driver};
  } catch (const UserError&) {
    return std::nullopt;  // A header or the manifest is gone.
  }
}

}  // namespace

fs::path Cache::entry_for(const CacheKey& key) const {
  std::string all = key.recipe;
  for (const SourceFile& source : key.sources) all += source.text;
  return directory_ / digest_of(all);
}

std::optional<Program> Cache::find(const CacheKey& key) const { return open_entry(entry_for(key), key, is_current); }

std::optional<Program> Cache::find_by_text(const CacheKey& key) const {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory_, ignored)) {
    if (auto program = open_entry(entry, key, has_same_texts)) return program;
  }
  return std::nullopt;
}

std::string Cache::output_of(const Program& program) { return read_file(program.executable.parent_path() / "output"); }

bool Cache::store(const CacheKey& key, Program& program, const InstalledFiles& installed,
                  std::string_view output) const {
  Manifest manifest{.recipe = key.recipe,
                    .sources = program.sources,
                    .messages = program.messages,
                    .links_driver = program.links_driver,
                    .installed = installed};
  manifest.surroundings = survey(manifest, key);
  const Bytes bytes = wire::encode(std::move(manifest));
  const fs::path ready = program.executable.parent_path() / "ready";
  fs::create_directory(ready);
  write_file(ready / "manifest", {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  write_file(ready / "output", output);
  fs::rename(program.executable, ready / "program");

  // The rename makes an entry appear whole. If another Warpstep has stored the same one meanwhile, that one serves.
  const fs::path entry = entry_for(key);
  std::error_code is_taken;
  fs::rename(ready, entry, is_taken);
  if (is_taken && !find(key)) {
    fs::remove_all(entry, is_taken);
    fs::rename(ready, entry, is_taken);
  }
  const std::optional<Program> stored = find(key);
  if (stored) program = *stored;
  drop_oldest(directory_, max_entries);
  return stored.has_value();
}

}  // namespace warpstep::toolchain
