// The program on which rules and entry points are tried, and what they pinned in it.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "passes/world/pinner.h"
#include "tests/fixtures/smali.h"

namespace dexmill::passes {

inline constexpr std::string_view kShop = R"(
.class public Lshop/Base;
.super Llib/Widget;
.field protected count:I
.method public native constructor <init>()V
.end method
.method public native close()V
.end method

.class public final Lshop/Cart;
.super Lshop/Base;
.implements Lshop/Api;
.annotation runtime Lshop/Keep;
.end annotation
.field public static INSTANCE:Lshop/Cart;
.field private volatile items:[Lshop/ui/Item;
  .annotation runtime Lshop/Keep;
  .end annotation
.end field
.method public native constructor <init>()V
.end method
.method public native constructor <init>(I)V
.end method
.method public native find(ILjava/lang/String;J)Lshop/ui/Item;
.end method
.method public native onBuy(Landroid/view/View;)V
.end method
.method public native onBuy(I)V
.end method
.method public native bridge setTotal(F)V
.end method

.class public interface abstract Lshop/Api;
.super Ljava/lang/Object;
.method public abstract find(ILjava/lang/String;J)Lshop/ui/Item;
  .annotation runtime Lshop/Keep;
  .end annotation
.end method

.class public interface abstract annotation Lshop/Keep;
.super Ljava/lang/Object;
.method public abstract value()I
.end method

.class Lshop/ui/Item;
.super Ljava/lang/Object;

.class Lshop/ui/ItemAdapter;
.super Ljava/lang/Object;
)";

// As `Cart`, `Cart.items` and `Cart.find(ILJ)`, in order.
inline std::vector<std::string> pinned(const dex::Program& program, const Pins& pins, Pin pin) {
  std::vector<std::string> names;
  for (const dex::Class& definition : program.files[0].classes) {
    const std::string_view descriptor = program.symbols.descriptor(definition.type);
    std::string owner(descriptor.substr(std::max<int>(0, int(descriptor.rfind('/'))) + 1));
    owner.pop_back();
    if (pins.has(definition.type, pin)) names.push_back(owner);
    for (const dex::Field& field : definition.fields) {
      if (!pins.has(field.id, pin)) continue;
      names.push_back(owner + '.');
      names.back() += program.symbols.text(program.symbols.field(field.id).name);
    }
    for (const dex::Method& method : definition.methods) {
      if (!pins.has(method.id, pin)) continue;
      const dex::MethodRef& ref = program.symbols.method(method.id);
      names.push_back(owner + '.');
      names.back().append(program.symbols.text(ref.name)).append("(");
      names.back().append(program.symbols.text(program.symbols.proto(ref.proto).shorty).substr(1));
      names.back() += ')';
    }
  }
  std::ranges::sort(names);
  return names;
}

// With spaces between them.
inline std::string joined(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text.append(text.empty() ? "" : " ").append(name);
  return text;
}

}  // namespace dexmill::passes
