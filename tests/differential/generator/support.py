"""Shared classes through which programs make proxies, call sites and serialized copies."""

from generator.kinds import OBJECT, OBJECTS, STRING
from generator.world import LOG, LOG_INT, class_of, constructor, method

TOOLS = "Lw/Tools;"
CLASS = "Ljava/lang/Class;"
HANDLE = "Ljava/lang/invoke/MethodHandle;"
BOOTSTRAP = (f"bootstrap(Ljava/lang/invoke/MethodHandles$Lookup;{STRING}"
             f"Ljava/lang/invoke/MethodType;{HANDLE})Ljava/lang/invoke/CallSite;")

_HANDLER = "Lw/Handler;"
_HANDLES = "Ljava/lang/reflect/InvocationHandler;"
_METHOD = "Ljava/lang/reflect/Method;"
_LOADER = "Ljava/lang/ClassLoader;"


def _new(register: str, kind: str, parameter: str = "", argument: str = "") -> tuple[str, str]:
    return (f"new-instance {register}, {kind}", f"invoke-direct {{{register}"
            f"{', ' * bool(argument)}{argument}}}, {kind}-><init>({parameter})V")


def _get(register: str, style: str, arguments: str, callee: str) -> tuple[str, str]:
    return f"invoke-{style} {{{arguments}}}, {callee}", f"move-result-object {register}"


def _copy() -> str:
    """Serializes an object, shows the stream's hash, and reads it back."""
    buffer, writer, reader = (f"Ljava/io/{name}putStream;"
                              for name in ("ByteArrayOut", "ObjectOut", "ObjectIn"))
    return method(
        f"public static copy({OBJECT}){OBJECT}", *_new("v0", buffer),
        *_new("v1", writer, "Ljava/io/OutputStream;", "v0"),
        f"invoke-virtual {{v1, p0}}, {writer}->writeObject({OBJECT})V",
        f"invoke-virtual {{v1}}, {writer}->close()V",
        *_get("v0", "virtual", "v0", f"{buffer}->toByteArray()[B"),
        "invoke-static {v0}, Ljava/util/Arrays;->hashCode([B)I", "move-result v1",
        f"invoke-static {{v1}}, {LOG_INT}",
        *_new("v1", "Ljava/io/ByteArrayInputStream;", "[B", "v0"),
        *_new("v0", reader, "Ljava/io/InputStream;", "v1"),
        *_get("v0", "virtual", "v0", f"{reader}->readObject(){OBJECT}"), "return-object v0")


def sources() -> list[str]:
    log = f"invoke-static {{v0}}, {LOG}->log({OBJECT})V"
    frame = "Ljava/lang/StackTraceElement;"
    return [
        class_of(
            TOOLS, OBJECT, _copy(),
            method("public static " + BOOTSTRAP,
                   *_new("v0", "Ljava/lang/invoke/ConstantCallSite;", HANDLE, "p3"),
                   "return-object v0"),
            method(f"public static proxy({CLASS}){OBJECT}", "const/4 v0, 1",
                   f"new-array v1, v0, [{CLASS}", "const/4 v0, 0", "aput-object p0, v1, v0",
                   *_get("v0", "virtual", "p0", f"{CLASS}->getClassLoader(){_LOADER}"),
                   *_new("v2", _HANDLER),
                   *_get("v0", "static", "v0, v1, v2", "Ljava/lang/reflect/Proxy;->newProxyInstance"
                         f"({_LOADER}[{CLASS}{_HANDLES}){OBJECT}"), "return-object v0"),
            method("public static logCaller()V", *_new("v0", "Ljava/lang/Throwable;"),
                   *_get("v0", "virtual", "v0", f"Ljava/lang/Throwable;->getStackTrace()[{frame}"),
                   "const/4 v1, 1", "aget-object v0, v0, v1",
                   *_get("v0", "virtual", "v0", f"{frame}->getClassName(){STRING}"), log,
                   "return-void")),
        # Returns 41 for an int, and null for all else.
        class_of(
            _HANDLER, OBJECT, ".implements " + _HANDLES, constructor(OBJECT),
            method(f"public invoke({OBJECT}{_METHOD}{OBJECTS}){OBJECT}",
                   *_get("v0", "virtual", "p2", f"{_METHOD}->getName(){STRING}"), log,
                   *_get("v1", "virtual", "p2", f"{_METHOD}->getReturnType(){CLASS}"),
                   f"sget-object v2, Ljava/lang/Integer;->TYPE:{CLASS}", "const/4 v0, 0",
                   "if-ne v1, v2, :done", "const/16 v0, 41",
                   *_get("v0", "static", "v0",
                         "Ljava/lang/Integer;->valueOf(I)Ljava/lang/Integer;"),
                   ":done", "return-object v0"))]
