#include "scheduler/cache/digest.h"

// The EVP interface allocates for every message, which costs more than hashing a short name does.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <link.h>
#include <openssl/sha.h>

#include <algorithm>

#include "support/byte_io.h"
#include "support/check.h"

namespace dexmill::scheduler {

Digest digest_of(Bytes bytes) {
  SHA256_CTX context;
  std::array<uint8_t, SHA256_DIGEST_LENGTH> whole{};
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  SHA256_Final(whole.data(), &context);
  return ByteReader(whole).read<Digest>();
}

Digest digest_of_this_program() {
  // The executable comes first. Its notes include the build id, which the link options ask for.
  const auto collect_notes = [](dl_phdr_info* program, size_t, void* notes) {
    for (const ElfW(Phdr) & segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
      if (segment.p_type != PT_NOTE) continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
      const auto* start = reinterpret_cast<const uint8_t*>(program->dlpi_addr + segment.p_vaddr);
      ByteWriter(*static_cast<Buffer*>(notes)).bytes({start, segment.p_memsz});
    }
    return 1;
  };
  Buffer notes;
  dl_iterate_phdr(collect_notes, &notes);

  Buffer build_id_header;
  ByteWriter(build_id_header).u32(NT_GNU_BUILD_ID).text(ELF_NOTE_GNU);
  DEXMILL_CHECK(!std::ranges::search(notes, build_id_header).empty());
  return digest_of(notes);
}

}  // namespace dexmill::scheduler
