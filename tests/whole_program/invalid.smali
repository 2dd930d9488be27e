# Code that fails on a device must still fail there.
# JOB closed renumber-lines
# JOB widened renumber-lines -allowaccessmodification
# JOB open open-world
# RULE -keep class t.Main { public *; }

.class public Lt/Main;
.super Ljava/lang/Object;
.field public static sink:I
.method public static usesBroken(I)I  # HAS(closed,open) Lt/Broken;.fails:(I)I
  .locals 1
  invoke-static {p0}, Lt/Broken;->fails(I)I
  move-result v0
  return v0
.end method
# The call throws a VerifyError, though its own callee is valid.
.method public static usesItsNeighbour()V  # HAS(closed,open) Lt/Broken;.empty:(I)V
  .locals 1
  const/4 v0, 1
  invoke-static {v0}, Lt/Broken;->empty(I)V
  return-void
.end method
.method public static usesIllegal(I)V
  # HAS(closed,widened) Lt/Intruder;.intrudes:(I)V
  # HAS(closed,widened) Lt/Intruder;.unbalanced:(I)V
  .locals 0
  invoke-static {p0}, Lt/Intruder;->intrudes(I)V
  invoke-static {p0}, Lt/Intruder;->unbalanced(I)V
  return-void
.end method

.class public Lt/Broken;
.super Ljava/lang/Object;
.method public static fails(I)I
  # INVALID
  # HAS Lt/Lib;.named:(I)V
  .locals 2
  const/4 v1, 1
  invoke-static {v1}, Lt/Lib;->named(I)V
  return v0
.end method
.method public static empty(I)V
  .locals 0
  return-void
.end method

.class public Lt/Intruder;
.super Ljava/lang/Object;
.method public static intrudes(I)V  # HAS(closed,widened) sput Lt/Lib;.secret
  .locals 1
  const/4 v0, 1
  sput v0, Lt/Lib;->secret:I
  return-void
.end method
.method public static unbalanced(I)V
  .locals 1
  const-class v0, Lt/Main;
  monitor-enter v0
  return-void
.end method

.class public Lt/Lib;
.super Ljava/lang/Object;
.field private static secret:I  # HAS(closed,widened) private
.method public static named(I)V  # HAS :(I)V
  .locals 0
  sput p0, Lt/Main;->sink:I
  return-void
.end method
