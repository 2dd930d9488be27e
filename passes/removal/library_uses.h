// The library methods through which code can observe or reach what it does not name.
#pragma once

#include <cstdint>

#include "formats/dex/symbols.h"

namespace dexmill::passes::removal {

enum Use : uint32_t {
  // These three take a Class, and perhaps the member's name.
  kFindsField = 1,
  kFindsMethod = 1 << 1,
  kFindsConstructor = 1 << 2,
  kFindsClass = 1 << 3,  // By the name in its first string.
  kMakesObjects = 1 << 4,
  kMakesProxies = 1 << 5,
  kFindsAccessors = 1 << 6,  // `getX` and `setX`, by the name `x`.
  kListsInterfaces = 1 << 7,
  kSerializes = 1 << 8,
  kHoldsWeakly = 1 << 9,
  kReadsClassSignatures = 1 << 10,
  kReadsFieldSignatures = 1 << 11,
  kReadsMethodSignatures = 1 << 12,
  kReadsNesting = 1 << 13,
  kReadsEnclosingMethods = 1 << 14,
  kListsMemberClasses = 1 << 15,
  kListsAnnotations = 1 << 16,
  kReadsMethodDetails = 1 << 17,  // The exceptions that it declares, or its parameters' names.
};
using Uses = uint32_t;

inline constexpr Uses kFindsMember = kFindsField | kFindsMethod | kFindsConstructor;
inline constexpr Uses kReadsSignatures =
    kReadsClassSignatures | kReadsFieldSignatures | kReadsMethodSignatures;

// For each method reference.
IdVector<dex::MethodId, Uses> find_library_uses(const dex::Symbols& symbols);

}  // namespace dexmill::passes::removal
