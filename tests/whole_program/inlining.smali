# Each hazard of inlining, beside the nearest call that is inlined.
# JOB closed lib skip=change-signatures renumber-lines
# JOB api lib renumber-lines skip=change-signatures api-versions
# JOB api-29 lib renumber-lines skip=change-signatures api-versions min-sdk=29
# JOB api-21 lib renumber-lines skip=change-signatures min-sdk=21
# JOB widened lib renumber-lines -allowaccessmodification
# JOB open open-world renumber-lines
# JOB no-optimize renumber-lines -dontoptimize
# RULE -keep class t.Main, t.Host { public *; }
# RULE -keep class t.Box, t.Square, u.Hidden { <init>(...); }
# RULE -keepclassmembers class t.Lib { *** kept(...); }
# RULE -keepclassmembernames class t.Lib { *** named(...); }
# RULE -neverinline class t.Lib { *** never(...); }

.class public Lt/Main;
.super Ljava/lang/Object;
.field public static sink:I
.method public static tiny(I)I
  # LACKS(closed,open) invoke
  # HAS(no-optimize) invoke
  .locals 1
  invoke-static {p0}, Lt/Lib;->plus(I)I
  move-result v0
  return v0
.end method
.method public static singleCaller(I)V
  # LACKS invoke
  # HAS(open) invoke
  .locals 0
  invoke-static {p0}, Lt/Lib;->once(I)V
  return-void
.end method
.method public static manyCallers(I)V  # HAS Lt/Lib;.often
  .locals 0
  invoke-static {p0}, Lt/Lib;->often(I)V
  invoke-static {p0}, Lt/Lib;->often(I)V
  invoke-static {p0}, Lt/Lib;->often(I)V
  invoke-static {p0}, Lt/Lib;->often(I)V
  invoke-static {p0}, Lt/Lib;->often(I)V
  invoke-static {p0}, Lt/Lib;->often(I)V
  return-void
.end method
.method public static folds()V  # LACKS(closed,open) invoke
  .locals 1
  const/4 v0, 0
  invoke-static {v0}, Lt/Lib;->often(I)V
  return-void
.end method
.method public static pinned(I)I
  # HAS(closed,open) Lt/Lib;.kept
  # HAS(closed,open) Lt/Lib;.never
  # HAS(closed,open) Lt/Lib;.named
  .locals 0
  invoke-static {p0}, Lt/Lib;->kept(I)I
  move-result p0
  invoke-static {p0}, Lt/Lib;->never(I)I
  move-result p0
  invoke-static {p0}, Lt/Lib;->named(I)I
  move-result p0
  return p0
.end method

# A null receiver.
.method public static checksReceiver(Lt/Box;I)V  # HAS getClass:()Ljava/lang/Class;; sput
  .locals 0
  invoke-virtual {p0, p1}, Lt/Box;->ignoresThis(I)V
  return-void
.end method
.method public static calleeChecksReceiver(Lt/Box;)I  # LACKS invoke
  .locals 1
  invoke-virtual {p0}, Lt/Box;->get()I
  move-result v0
  return v0
.end method
.method public static calleeCatchesNull(Lt/Box;)I  # HAS getClass
  .locals 1
  invoke-virtual {p0}, Lt/Box;->getOrZero()I
  move-result v0
  return v0
.end method

# Class initialization.
.method public static triggers(I)V  # HAS sget Lt/Noisy;.field:I; sput
  .locals 0
  invoke-static {p0}, Lt/Noisy;->store(I)V
  return-void
.end method
.method public static cannotTrigger(I)V  # HAS Lt/Fieldless;.store
  .locals 0
  invoke-static {p0}, Lt/Fieldless;->store(I)V
  return-void
.end method

# Access.
.method public static privateField(I)I
  # HAS invoke
  # LACKS(widened) invoke
  .locals 1
  invoke-static {p0}, Lt/Lib;->swapPrivate(I)I
  move-result v0
  return v0
.end method
.method public static otherPackage(Ljava/lang/Object;)Z  # HAS invoke
  .locals 1
  invoke-static {p0}, Lu/Far;->isHidden(Ljava/lang/Object;)Z
  move-result v0
  return v0
.end method
.method public static hiddenCatchType(I)I  # HAS invoke
  .locals 1
  invoke-static {p0}, Lu/Far;->catchesHidden(I)I
  move-result v0
  return v0
.end method
.method public static protectedField(I)I  # HAS invoke
  .locals 1
  invoke-static {p0}, Lu/Far;->swapProtected(I)I
  move-result v0
  return v0
.end method
.method public static unresolved()V  # HAS callsMissing
  .locals 0
  invoke-static {}, Lt/Lib;->callsMissing()V
  return-void
.end method
.method public static superCall(Lt/Box;)I  # HAS superHash
  .locals 1
  invoke-virtual {p0}, Lt/Box;->superHash()I
  move-result v0
  return v0
.end method
.method public static callerSensitive(Ljava/lang/String;)Ljava/lang/Object;  # HAS Lt/Lib;.load
  .locals 1
  invoke-static {p0}, Lt/Lib;->load(Ljava/lang/String;)Ljava/lang/Object;
  move-result-object v0
  return-object v0
.end method

# The receiver's type.
.method public static casts(Lt/Shape;)I
  # HAS check-cast Lt/Square;; iget
  # HAS(open) invoke-interface
  .locals 1
  invoke-interface {p0}, Lt/Shape;->area()I
  move-result v0
  return v0
.end method

.method public static constructs(I)Ljava/lang/Object;  # HAS Lt/Point;.<init>:(I)V
  .locals 2
  new-instance v0, Lt/Point;
  invoke-direct {v0, p0}, Lt/Point;-><init>(I)V
  iget v1, v0, Lt/Point;->x:I
  sput v1, Lt/Main;->sink:I
  return-object v0
.end method

# Locks and handlers.
.method public static calleeLocks(Ljava/lang/Object;)V  # HAS Lt/Lib;.locks
  .locals 0
  invoke-static {p0}, Lt/Lib;->locks(Ljava/lang/Object;)V
  return-void
.end method
.method public static underLock(Ljava/lang/Object;I)V  # HAS catchesUnderLock
  .locals 0
  monitor-enter p0
  invoke-static {p1}, Lt/Lib;->catchesUnderLock(I)V
  monitor-exit p0
  return-void
.end method
# Inlined, both locks would be on p0, and ART would lose track of its copy in p1.
.method public static locksTwice(Ljava/lang/Object;Ljava/lang/Object;I)V  # HAS Lt/Lib;.itself
  .locals 2
  invoke-static {p0}, Lt/Lib;->itself(Ljava/lang/Object;)Ljava/lang/Object;
  move-result-object v0
  monitor-enter v0
  if-eqz p2, :join
  move-object p1, p0
  :join
  invoke-static {p0}, Lt/Lib;->itself(Ljava/lang/Object;)Ljava/lang/Object;
  move-result-object v1
  monitor-enter v1
  invoke-virtual {p1}, Ljava/lang/Object;->notify()V
  monitor-exit v1
  monitor-exit v0
  return-void
.end method
.method public static handlers(I)I  # HAS catch Ljava/lang/NullPointerException; catch all
  .locals 1
  :start
  invoke-static {p0}, Lt/Lib;->catches(I)I
  :end
  .catchall {:start .. :end} :any
  move-result v0
  return v0
  :any
  const/4 v0, 2
  return v0
.end method
.method public static calleeWritesParameter(I)I  # LACKS invoke
  .locals 1
  invoke-static {p0}, Lt/Lib;->plus(I)I
  move-result v0
  sub-int/2addr v0, p0
  return v0
.end method

# Levels of the API. A library proves nothing.
.method public static oldApi()J
  # HAS Lt/Compat;.old
  # HAS(api) uptimeMillis
  .locals 2
  invoke-static {}, Lt/Compat;->old()J
  move-result-wide v0
  return-wide v0
.end method
.method public static newApi()J
  # HAS(closed,api) Lt/Compat;.new
  # HAS(api-29) newerMillis
  .locals 2
  invoke-static {}, Lt/Compat;->new()J
  move-result-wide v0
  return-wide v0
.end method
.method public static coreApi(I)I  # HAS Ljava/lang/Math;.abs
  .locals 1
  invoke-static {p0}, Lt/Compat;->core(I)I
  move-result v0
  return v0
.end method

.method public static recursion(I)V  # HAS invoke-static Lt/Lib;.
  .locals 0
  invoke-static {p0}, Lt/Lib;->even(I)V
  return-void
.end method
.method public static countsFrames()Ljava/lang/Object;  # HAS Lt/Lib;.logs
  .locals 1
  invoke-static {}, Lt/Lib;->logs()Ljava/lang/Object;
  move-result-object v0
  return-object v0
.end method

# What may not leave its class is still inlined within it.
.class public Lt/Host;
.super Ljava/lang/Object;
.field private static own:I
.method public constructor <init>(I)V  # HAS Ljava/lang/Object;.<init>
  .locals 0
  invoke-direct {p0, p1, p1}, Lt/Host;-><init>(II)V
  return-void
.end method
.method private constructor <init>(II)V  # LACKS (II)V
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  sput p1, Lt/Host;->own:I
  return-void
.end method
.method public superCall()I  # HAS invoke-super
  .locals 2
  invoke-direct {p0}, Lt/Host;->superHash()I
  move-result v0
  sget v1, Lt/Host;->own:I
  add-int/2addr v0, v1
  return v0
.end method
.method private superHash()I  # GONE
  .locals 1
  invoke-super {p0}, Ljava/lang/Object;->hashCode()I
  move-result v0
  return v0
.end method
.method public static unsafe(Lsun/misc/Unsafe;)V
  # HAS fullFence
  # LACKS(api-21) fullFence
  .locals 0
  invoke-static {p0}, Lt/Host;->fence(Lsun/misc/Unsafe;)V
  return-void
.end method
.method private static fence(Lsun/misc/Unsafe;)V
  .locals 0
  invoke-virtual {p0}, Lsun/misc/Unsafe;->fullFence()V
  return-void
.end method

.class public Lt/Lib;
.super Ljava/lang/Object;
.field private static own:I
.method public static plus(I)I  # GONE
  .locals 0
  add-int/lit8 p0, p0, 42
  return p0
.end method
.method public static once(I)V  # GONE
  .locals 0
  sput p0, Lt/Main;->sink:I
  mul-int/2addr p0, p0
  div-int/2addr p0, p0
  sput p0, Lt/Main;->sink:I
  return-void
.end method
.method public static often(I)V
  .locals 1
  if-eqz p0, :done
  sget v0, Lt/Main;->sink:I
  mul-int/lit8 v0, v0, 3
  div-int/2addr p0, v0
  xor-int/lit8 p0, p0, 5
  rem-int/2addr p0, v0
  sput p0, Lt/Main;->sink:I
  :done
  return-void
.end method
.method public static kept(I)I
  .locals 0
  neg-int p0, p0
  return p0
.end method
.method public static named(I)I
  .locals 0
  neg-int p0, p0
  return p0
.end method
.method public static never(I)I
  .locals 0
  neg-int p0, p0
  return p0
.end method
.method public static swapPrivate(I)I
  .locals 1
  sget v0, Lt/Lib;->own:I
  sput p0, Lt/Lib;->own:I
  return v0
.end method
.method public static callsMissing()V
  .locals 0
  invoke-static {}, Lmissing/Class;->call()V
  return-void
.end method
.method public static load(Ljava/lang/String;)Ljava/lang/Object;
  .locals 1
  invoke-static {p0}, Ljava/lang/Class;->forName(Ljava/lang/String;)Ljava/lang/Class;
  move-result-object v0
  return-object v0
.end method
.method public static locks(Ljava/lang/Object;)V
  .locals 0
  monitor-enter p0
  monitor-exit p0
  return-void
.end method
.method public static itself(Ljava/lang/Object;)Ljava/lang/Object;
  .locals 0
  return-object p0
.end method
.method public static catchesUnderLock(I)V
  .locals 0
  :start
  div-int/2addr p0, p0
  :end
  .catch Ljava/lang/NullPointerException; {:start .. :end} :done
  sput p0, Lt/Main;->sink:I
  :done
  return-void
.end method
.method public static catches(I)I
  .locals 0
  :start
  invoke-static {p0}, Lt/Main;->manyCallers(I)V
  :end
  .catch Ljava/lang/NullPointerException; {:start .. :end} :null
  return p0
  :null
  const/4 p0, 1
  return p0
.end method
.method public static even(I)V
  .locals 0
  sput p0, Lt/Main;->sink:I
  invoke-static {p0}, Lt/Lib;->odd(I)V
  return-void
.end method
.method public static odd(I)V
  .locals 0
  invoke-static {p0}, Lt/Lib;->even(I)V
  return-void
.end method
.method public static logs()Ljava/lang/Object;  # HAS readsStack
  .locals 1
  invoke-static {}, Lt/Lib;->readsStack()Ljava/lang/Object;
  move-result-object v0
  return-object v0
.end method
.method public static readsStack()Ljava/lang/Object;
  .locals 1
  invoke-static {}, Ljava/lang/Thread;->currentThread()Ljava/lang/Thread;
  move-result-object v0
  invoke-virtual {v0}, Ljava/lang/Thread;->getStackTrace()[Ljava/lang/StackTraceElement;
  move-result-object v0
  return-object v0
.end method

.class public final Lt/Box;
.super Ljava/lang/Object;
.field public value:I
.method public constructor <init>(I)V
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  iput p1, p0, Lt/Box;->value:I
  return-void
.end method
.method public ignoresThis(I)V
  .locals 0
  sput p1, Lt/Main;->sink:I
  return-void
.end method
.method public get()I
  .locals 1
  iget v0, p0, Lt/Box;->value:I
  return v0
.end method
.method public getOrZero()I
  .locals 1
  :start
  iget v0, p0, Lt/Box;->value:I
  :end
  .catchall {:start .. :end} :any
  return v0
  :any
  const/4 v0, 0
  return v0
.end method
.method public superHash()I
  .locals 1
  invoke-super {p0}, Ljava/lang/Object;->hashCode()I
  move-result v0
  return v0
.end method

.class public Lt/Point;
.super Ljava/lang/Object;
.field public final x:I
.method public constructor <init>(I)V
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  iput p1, p0, Lt/Point;->x:I
  return-void
.end method

.class public interface abstract Lt/Shape;
.super Ljava/lang/Object;
.method public abstract area()I
.end method

.class public final Lt/Square;
.super Ljava/lang/Object;
.implements Lt/Shape;
.field public area:I
.method public constructor <init>(I)V
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  iput p1, p0, Lt/Square;->area:I
  return-void
.end method
.method public area()I
  .locals 1
  iget v0, p0, Lt/Square;->area:I
  return v0
.end method

.class public Lt/Noisy;
.super Ljava/lang/Object;
.field public static field:I
.method static constructor <clinit>()V
  .locals 2
  sget v0, Lt/Main;->sink:I
  sget v1, Lt/Noisy;->field:I
  add-int/2addr v0, v1
  sput v0, Lt/Noisy;->field:I
  sput v0, Lt/Main;->sink:I
  return-void
.end method
.method public static store(I)V
  .locals 0
  sput p0, Lt/Main;->sink:I
  return-void
.end method

.class public Lt/Fieldless;
.super Ljava/lang/Object;
.method static constructor <clinit>()V
  .locals 1
  const/4 v0, 1
  sput v0, Lt/Main;->sink:I
  return-void
.end method
.method public static store(I)V
  .locals 0
  sput p0, Lt/Main;->sink:I
  return-void
.end method

.class public Lt/Compat;
.super Ljava/lang/Object;
.method public static old()J
  .locals 2
  invoke-static {}, Landroid/os/SystemClock;->uptimeMillis()J
  move-result-wide v0
  return-wide v0
.end method
.method public static new()J
  .locals 2
  invoke-static {}, Landroid/os/SystemClock;->newerMillis()J
  move-result-wide v0
  return-wide v0
.end method
.method public static core(I)I
  .locals 1
  invoke-static {p0}, Ljava/lang/Math;->abs(I)I
  move-result v0
  return v0
.end method

.class public Lu/Far;
.super Ljava/lang/Object;
.field protected static shared:I
.method public static isHidden(Ljava/lang/Object;)Z
  .locals 1
  instance-of v0, p0, [Lu/Hidden;
  return v0
.end method
.method public static catchesHidden(I)I
  .locals 0
  :start
  invoke-static {p0}, Lt/Main;->manyCallers(I)V
  :end
  .catch Lu/Hidden; {:start .. :end} :hidden
  return p0
  :hidden
  const/4 p0, 1
  return p0
.end method
.method public static swapProtected(I)I
  .locals 1
  sget v0, Lu/Far;->shared:I
  sput p0, Lu/Far;->shared:I
  return v0
.end method

.class Lu/Hidden;
.super Ljava/lang/RuntimeException;

.class public Lt/Calm;
.super Ljava/lang/Object;
.method public static negate(I)I
  .locals 0
  neg-int p0, p0
  return p0
.end method

.class public Lt/Trouble;
# RULE -keep class t.Trouble { public *; }
.super Ljava/lang/RuntimeException;
.method public static tiny(I)I  # HAS invoke
  .locals 1
  invoke-static {p0}, Lt/Calm;->negate(I)I
  move-result v0
  return v0
.end method

.class public final Lt/Peer;
# RULE -keep class t.Peer { public static *; }
.super Ljava/lang/Object;
.field handle:I
.method protected finalize()V
  .locals 0
  invoke-static {}, Ljava/lang/Thread;->yield()V
  return-void
.end method
.method next()I
  .locals 1
  iget v0, p0, Lt/Peer;->handle:I
  add-int/lit8 v0, v0, 1
  iput v0, p0, Lt/Peer;->handle:I
  return v0
.end method
.method public static onReceiver(Lt/Peer;)I  # HAS Lt/Peer;.next
  .locals 1
  invoke-virtual {p0}, Lt/Peer;->next()I
  move-result v0
  return v0
.end method
.method static logs(Ljava/util/logging/Logger;Ljava/lang/String;)V
  .locals 0
  invoke-virtual {p0, p1}, Ljava/util/logging/Logger;->info(Ljava/lang/String;)V
  return-void
.end method
.method public static onLogger(Ljava/util/logging/Logger;Ljava/lang/String;)V  # HAS Lt/Peer;.logs
  .locals 0
  invoke-static {p0, p1}, Lt/Peer;->logs(Ljava/util/logging/Logger;Ljava/lang/String;)V
  return-void
.end method
