"""Small apps of awkward shapes. Each function gives the text of some files by name: classes in
smali, more keep rules as `rules`, and an R8 mapping as `mapping`."""

from collections.abc import Callable, Iterable

Files = dict[str, str]
OBJECT = "Ljava/lang/Object;"
LOG = "invoke-static {v0}, Ljava/lang/System;->exit(I)V\n"


def method(head: str, body: str) -> str:
    return f".method public {head}\n.locals 3\n.line 1\n{body}\n.end method\n"


def klass(name: str, members: Iterable[str], parent: str = OBJECT, more: str = "") -> str:
    constructor = f"invoke-direct {{p0}}, {parent}-><init>()V\nreturn-void"
    return (f".class public Lp/{name};\n.super {parent}\n{more}\n"
            + method("constructor <init>()V", constructor) + "".join(members))


def main_class(body: str) -> Files:
    return {"Main": klass("Main", [method("static main(I)V", body + "return-void")])}


def instance(name: str) -> str:
    return f"new-instance v1, Lp/{name};\ninvoke-direct {{v1}}, Lp/{name};-><init>()V\n"


def long_method(count: int) -> Files:
    steps = (f"xor-int/lit16 v0, p0, {at % 30000}\nif-eqz v0, :at{at}\n{LOG}:at{at}\n"
             for at in range(count // 3))
    return main_class("".join(steps))


def deep_hierarchy(count: int) -> Files:
    classes = {f"C{at}": klass(f"C{at}", [method("get()I", f"const v0, {at}\nreturn v0")],
                               f"Lp/C{at - 1};" if at else OBJECT) for at in range(count)}
    call = "invoke-virtual {v1}, Lp/C0;->get()I\nmove-result v0\n" + LOG
    return classes | main_class("".join(instance(name) + call for name in classes))


def wide_interface(count: int) -> Files:
    classes = {f"C{at}": klass(f"C{at}", [method("get()I", f"const v0, {at}\nreturn v0")],
                               more=".implements Lp/I;") for at in range(count)}
    interface = (f".class public interface abstract Lp/I;\n.super {OBJECT}\n"
                 ".method public abstract get()I\n.end method\n")
    call = "invoke-interface {v1}, Lp/I;->get()I\nmove-result v0\n" + LOG
    return classes | {"I": interface} | main_class("".join(instance(c) + call for c in classes))


def call_chain(count: int) -> Files:
    def call(at: int) -> str:
        return f"invoke-static {{v0}}, Lp/C{at // 1000};->m{at}(I)V\n" if at < count else LOG

    def link(at: int) -> str:
        return method(f"static m{at}(I)V", f"add-int/lit8 v0, p0, 1\n{call(at + 1)}return-void")

    classes = {f"C{at // 1000}": klass(f"C{at // 1000}", map(link, range(at, at + 1000)))
               for at in range(0, count, 1000)}
    return classes | main_class("move v0, p0\n" + call(0))


def many_rules(count: int) -> Files:
    forms = ["class p.C{} {{ *; }}", "class p.C{}* {{ int get(); }}", "class **.C{}",
             "class * extends p.C{}", "class * {{ int get{}(); }}"]
    rules = (f"-keep {forms[at % len(forms)].format(at)}\n" for at in range(count))
    return wide_interface(count // 5) | {"rules": "".join(rules)}


def large_mapping(megabytes: int) -> Files:
    def entry(at: int) -> str:
        callers = "".join(f"    1:1:int com.example.Inlined{depth}.call{at}(int):{depth}:{depth}"
                          " -> get\n" for depth in range(1, 520))
        return f"com.example.Original{at} -> p.C{at}:\n{callers}    1:1:int get():7 -> get\n"

    count = megabytes * 1_000_000 // len(entry(1000))
    return wide_interface(count) | {"mapping": "p.Main -> p.Main:\np.I -> p.I:\n"
                                    + "".join(map(entry, range(count)))}


SHAPES: list[tuple[str, Callable[[int], Files], int]] = [
    ("instructions in a method", long_method, 60_000),
    ("classes deep", deep_hierarchy, 1_000),
    ("implementations of an interface", wide_interface, 10_000),
    ("calls in a chain", call_chain, 100_000),
    ("keep rules", many_rules, 50_000),
    ("MB of mapping", large_mapping, 300),
]
