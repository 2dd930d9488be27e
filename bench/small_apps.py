"""Generated apps that take milliseconds, each with the result that a server must give."""

import io
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path

METHOD = """
.method public static sum{number}(I)I
  .registers 4
  const/16 v0, {number}
  const/16 v1, {salt}
  add-int v2, v0, v1
  mul-int v1, v2, v2
  if-lez p0, :done
  add-int/2addr v2, p0
  :done
  move v0, v2
  return v0
.end method
"""


@dataclass(frozen=True)
class SmallApp:
    dex: bytes
    optimized: bytes
    mapping: bytes

    def package(self, stamp: str) -> bytes:
        """Each stamp gives another input and another artifact, which the server must store."""
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as package:
            package.writestr(zipfile.ZipInfo("classes.dex"), self.dex)
            package.writestr(zipfile.ZipInfo("stamp"), stamp)
        return archive.getvalue()

    def is_result(self, artifact: bytes, stamp: str) -> bool:
        with zipfile.ZipFile(io.BytesIO(artifact)) as package:
            entries = {name: package.read(name) for name in package.namelist()}
        return entries == {"classes.dex": self.optimized, "stamp": stamp.encode()}


def make_small_app(dexmill: Path, folder: Path, classes: int) -> SmallApp:
    sources = folder / f"app{classes}"
    sources.mkdir()
    for index in range(classes):
        methods = "".join(METHOD.format(number=number, salt=index) for number in range(20))
        (sources / f"{index}.smali").write_text(
            f".class public Lsmall/p{index % 7}/C{index};\n.super Ljava/lang/Object;\n{methods}")
    dex, given, output = (sources / name for name in ("classes.dex", "in.zip", "out.zip"))
    subprocess.run(["smali", "assemble", "--api", "26", "-o", dex, sources], check=True)
    given.write_bytes(SmallApp(dex.read_bytes(), b"", b"").package(""))
    subprocess.run([dexmill, "optimize", given, "-o", output], check=True,
                   stdout=subprocess.DEVNULL)
    with zipfile.ZipFile(output) as package:
        return SmallApp(dex.read_bytes(), package.read("classes.dex"),
                        Path(f"{output}.mapping.txt").read_bytes())
