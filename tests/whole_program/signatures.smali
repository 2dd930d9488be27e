# JOB signatures lib skip=inline renumber-lines
# JOB old-lines lib skip=inline min-sdk=21
# JOB widened lib skip=inline renumber-lines -allowaccessmodification
# JOB no-optimize lib renumber-lines -dontoptimize
# RULE -keep class t.Main { public *; }
# RULE -keepclassmembers class t.Lib { *** kept(...); }
# RULE -keepclassmembernames class t.Lib { *** named(...); }

.class public Lt/Main;
.super Ljava/lang/Object;
.field public static sink:I
.field public static object:Ljava/lang/Object;
.method public static none()V
  .locals 0
  return-void
.end method
.method public static calls(I)V
  # HAS Lt/Lib;.constant:()V
  # LACKS const 42
  .locals 1
  const/16 v0, 42
  invoke-static {v0}, Lt/Lib;->constant(I)V
  invoke-static {v0}, Lt/Lib;->constant(I)V
  invoke-static {p0}, Lt/Lib;->unused(I)V
  invoke-static {p0}, Lt/Lib;->passesOn(I)V
  invoke-static {p0}, Lt/Lib;->used(I)V
  invoke-static {p0}, Lt/Lib;->kept(I)V
  invoke-static {p0}, Lt/Lib;->named(I)V
  invoke-static {p0}, Lt/Lib;->ignored(I)I
  invoke-static {p0}, Lt/Lib;->overloaded(I)V
  invoke-static {}, Lt/Lib;->overloaded()V
  return-void
.end method
.method public static wide(JIJI)V  # HAS Lt/Lib;.middle:(I)V
  .locals 0
  invoke-static/range {p0 .. p5}, Lt/Lib;->middle(JIJI)V
  return-void
.end method
.method public static makes()V  # HAS invoke-static Lt/Left;.withoutThis
  .locals 1
  new-instance v0, Lt/Left;
  invoke-direct {v0}, Ljava/lang/Object;-><init>()V
  sput-object v0, Lt/Main;->object:Ljava/lang/Object;
  invoke-virtual {v0}, Lt/Left;->withoutThis()V
  invoke-virtual {v0}, Lt/Left;->locked()V
  new-instance v0, Lt/Right;
  invoke-direct {v0}, Ljava/lang/Object;-><init>()V
  sput-object v0, Lt/Main;->object:Ljava/lang/Object;
  return-void
.end method
.method public static dispatches(Lt/Side;Lt/Left;I)V  # HAS Lt/Side;.byNone:()V
  .locals 0
  invoke-interface {p0, p2}, Lt/Side;->byNone(I)V
  invoke-interface {p0, p2}, Lt/Side;->byOne(I)V
  invoke-virtual {p1}, Lt/Left;->mayBeNull()V
  return-void
.end method
.method public static library(Lt/Left;Ljava/lang/Object;)V
  .locals 1
  invoke-virtual {p0, p1}, Lt/Left;->equals(Ljava/lang/Object;)Z
  new-instance v0, Lt/Task;
  invoke-direct {v0}, Ljava/lang/Object;-><init>()V
  invoke-virtual {v0, p1}, Lt/Task;->run(Ljava/lang/Object;)V
  return-void
.end method

.class Lt/Lib;
# LACKS public
# HAS(widened) public
.super Ljava/lang/Object;
.method static constant(I)V
  # HAS :()V const 42;
  # HAS(old-lines) :()V
  # HAS(no-optimize) :(I)V
  # LACKS public
  # HAS(widened) public
  .locals 0
  sput p0, Lt/Main;->sink:I
  return-void
.end method
.method static unused(I)V  # HAS :()V
  .locals 1
  const/4 v0, 1
  sput v0, Lt/Main;->sink:I
  return-void
.end method
.method static passesOn(I)V  # HAS passesOn:()V
  .locals 0
  invoke-static {p0}, Lt/Lib;->unused(I)V
  return-void
.end method
.method static used(I)V  # HAS :(I)V
  .locals 0
  sput p0, Lt/Main;->sink:I
  return-void
.end method
.method static kept(I)V
  # HAS :(I)V
  # LACKS(widened) public
  .locals 1
  const/4 v0, 1
  sput v0, Lt/Main;->sink:I
  return-void
.end method
.method static named(I)V  # HAS :(I)V
  .locals 1
  const/4 v0, 1
  sput v0, Lt/Main;->sink:I
  return-void
.end method
.method static ignored(I)I  # HAS :(I)V
  .locals 0
  sput p0, Lt/Main;->sink:I
  return p0
.end method
.method static overloaded()V  # HAS overloaded:()V const 1;
  .locals 1
  const/4 v0, 1
  sput v0, Lt/Main;->sink:I
  return-void
.end method
.method static overloaded(I)V  # HAS overloaded:(I)V const 2;
  .locals 1
  const/4 v0, 2
  sput v0, Lt/Main;->sink:I
  return-void
.end method
.method static middle(JIJI)V
  .locals 0
  sput p2, Lt/Main;->sink:I
  return-void
.end method

.class public interface abstract Lt/Side;
.super Ljava/lang/Object;
.method public abstract byNone(I)V  # HAS :()V
.end method
.method public abstract byOne(I)V  # HAS :(I)V
.end method

.class public Lt/Left;
.super Ljava/lang/Object;
.implements Lt/Side;
.method public byNone(I)V  # HAS :()V
  .locals 0
  sput-object p0, Lt/Main;->object:Ljava/lang/Object;
  return-void
.end method
.method public byOne(I)V  # HAS :(I)V
  .locals 0
  sput-object p0, Lt/Main;->object:Ljava/lang/Object;
  return-void
.end method
.method public withoutThis()V  # HAS static
  .locals 1
  const/4 v0, 1
  sput v0, Lt/Main;->sink:I
  return-void
.end method
.method public declared-synchronized locked()V  # LACKS static
  .locals 1
  const/4 v0, 1
  sput v0, Lt/Main;->sink:I
  return-void
.end method
.method public mayBeNull()V  # LACKS static
  .locals 1
  const/4 v0, 1
  sput v0, Lt/Main;->sink:I
  return-void
.end method
.method public equals(Ljava/lang/Object;)Z  # HAS :(Ljava/lang/Object;)Z
  .locals 1
  const/4 v0, 1
  sput v0, Lt/Main;->sink:I
  return v0
.end method

.class public Lt/Task;
.super Ljava/lang/Object;
.implements Ljava/lang/Runnable;
# Without its parameter it would implement Runnable's.
.method public run(Ljava/lang/Object;)V  # HAS :(Ljava/lang/Object;)V
  .locals 0
  sput-object p0, Lt/Main;->object:Ljava/lang/Object;
  return-void
.end method

.class public Lt/Right;
.super Ljava/lang/Object;
.implements Lt/Side;
.method public byNone(I)V  # HAS :()V
  .locals 0
  return-void
.end method
.method public byOne(I)V
  .locals 0
  sput p1, Lt/Main;->sink:I
  return-void
.end method

.class public interface abstract Lt/WithDefault;
# RULE -keep interface t.WithDefault { void greet(); }
.super Ljava/lang/Object;
.method public greet()V
  .locals 0
  return-void
.end method
# A proxy fails on two methods of an interface that differ only in their results.
.method public static helper(I)V  # HAS :(I)V
  .locals 0
  invoke-static {}, Ljava/lang/Thread;->yield()V
  return-void
.end method

.class public Lt/Inheritor;
# RULE -keep class t.Inheritor { void start(); }
.super Ljava/lang/Object;
.implements Lt/WithDefault;
# Without its parameter it would hide the default method.
.method static greet(I)V  # HAS :(I)V
  .locals 0
  invoke-static {}, Ljava/lang/Thread;->yield()V
  return-void
.end method
.method public start()V
  .locals 1
  sget v0, Lt/Main;->sink:I
  invoke-static {v0}, Lt/Inheritor;->greet(I)V
  invoke-static {v0}, Lt/Inheritor;->greet(I)V
  invoke-static {v0}, Lt/WithDefault;->helper(I)V
  invoke-static {v0}, Lt/WithDefault;->helper(I)V
  return-void
.end method
