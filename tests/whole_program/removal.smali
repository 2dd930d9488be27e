# JOB removal lib renumber-lines skip=inline,change-signatures
# JOB all lib renumber-lines
# JOB no-shrink lib renumber-lines -dontshrink
# JOB no-optimize lib renumber-lines -dontoptimize
# JOB attributes lib skip=inline -keepattributes *Annotation*,Signature
# JOB no-obfuscate lib -dontobfuscate
# JOB excluded lib exclude=t.Used.uncalled
# JOB open open-world renumber-lines
# RULE -keep class t.Main { public *; }
# RULE -keep interface t.Plugin { *; }
# RULE -keepclassmembers class t.Used, t.Unused { void byRule(); }
# RULE -keepnames class t.OnlyNamed

.class public Lt/Main;
# WARNS(no-shrink) -dontshrink is given
# WARNS(no-optimize) -dontoptimize is given
# WHY is kept by rules, line 1
.super Ljava/lang/Object;
.field public static sink:I
.method public static calls()V
  .locals 0
  invoke-static {}, Lt/Used;->called()V
  return-void
.end method
.method public static fields(ILjava/lang/Object;)I
  # LACKS unread:
  # HAS(open,no-shrink) unread:
  .locals 1
  sput p0, Lt/Used;->unread:I
  sput p0, Lt/Used;->unreadVolatile:I
  sput-object p1, Lt/Used;->keepsAlive:Ljava/lang/Object;
  sget v0, Lt/Used;->read:I
  sput p0, Lt/Used;->read:I
  return v0
.end method
# The write could throw, so a null check takes its place.
.method public static writesUnread(Lt/Square;I)V  # HAS(all) getClass
  .locals 0
  iput p1, p0, Lt/Square;->unread:I
  return-void
.end method
.method public static initializes()V  # HAS Lt/Noisy;
  .locals 1
  const/4 v0, 1
  sput v0, Lt/Noisy;->unread:I
  return-void
.end method
.method public static makes()Ljava/lang/Object;
  .locals 1
  new-instance v0, Lt/Square;
  invoke-direct {v0}, Ljava/lang/Object;-><init>()V
  return-object v0
.end method
.method public static dispatches(Lt/Shape;)I
  .locals 1
  invoke-interface {p0}, Lt/Shape;->area()I
  move-result v0
  return v0
.end method
.method public static tests(Ljava/lang/Object;)I
  # LACKS instance-of
  # HAS(open) instance-of
  .locals 1
  instance-of v0, p0, Lt/Circle;
  if-eqz v0, :other
  invoke-static {}, Lt/Used;->onlyForCircles()V
  :other
  return v0
.end method
.method public static needsInstance(Ljava/lang/Object;)I
  # HAS throw
  # HAS(open) iget
  .locals 1
  check-cast p0, Lt/Circle;
  iget v0, p0, Lt/Circle;->radius:I
  sput v0, Lt/Main;->sink:I
  return v0
.end method
.method public static outside(Ljava/lang/Object;)Z  # HAS instance-of
  .locals 1
  instance-of v0, p0, Lt/Plugin;
  return v0
.end method
.method public static annotated()Ljava/lang/Class;
  # LACKS @
  # HAS(attributes,no-obfuscate) @Lt/Read;
  # HAS(attributes) Signature
  # LACKS(attributes) @Lt/Unread;
  # LACKS(attributes) Throws
  # HAS(no-shrink,open) @Lt/Unread;
  .locals 1
  .annotation runtime Lt/Read;
  .end annotation
  .annotation runtime Lt/Unread;
  .end annotation
  .annotation build Lt/Invisible;
  .end annotation
  .annotation system Ldalvik/annotation/Signature;
    value = {"()", "Ljava/lang/Class<", "Lt/InSignature;", ">;"}
  .end annotation
  .annotation system Ldalvik/annotation/Throws;
    value = {Ljava/lang/Exception;}
  .end annotation
  const-class v0, Lt/Read;
  return-object v0
.end method

.class public Lt/Used;
.super Ljava/lang/Object;
.field public static read:I  # WHY is read by Lt/Main;.fields
.field public static unread:I  # GONE
.field public static volatile unreadVolatile:I  # STAYS
.field public static keepsAlive:Ljava/lang/Object;  # STAYS
.field public static unnamed:I
  # GONE(removal,no-optimize)
  # WHY(no-shrink) this job removes nothing
.method public static called()V
  # WHY is called by Lt/Main;.calls:()V, which
  # STAYS(no-shrink,no-optimize)
  .locals 1
  const/4 v0, 1
  sput v0, Lt/Main;->sink:I
  return-void
.end method
.method public static uncalled()V
  # GONE(removal,no-optimize)
  # STAYS(no-shrink,excluded)
  .locals 0
  invoke-static {}, Lt/Unused;->cycle()V
  return-void
.end method
.method public static onlyForCircles()V  # GONE
  .locals 1
  const/4 v0, 2
  sput v0, Lt/Main;->sink:I
  return-void
.end method
.method public static byRule()V
  # WHY is kept by rules, line 3, column 1, as a member of Lt/Used;, which
  .locals 0
  return-void
.end method

.class public Lt/Unused;
# GONE(removal,no-optimize)
# STAYS(no-shrink,excluded)
.super Ljava/lang/Object;
.method public static cycle()V
  .locals 0
  invoke-static {}, Lt/Used;->uncalled()V
  return-void
.end method
.method public static byRule()V
  .locals 0
  return-void
.end method

.class public Lt/OnlyNamed;  # GONE
.super Ljava/lang/Object;

.class public Lt/Noisy;
.super Ljava/lang/Object;
.field public static unread:I
.method static constructor <clinit>()V  # HAS sink
  .locals 1
  const/4 v0, 3
  sput v0, Lt/Main;->sink:I
  return-void
.end method

.class public interface abstract Lt/Shape;
.super Ljava/lang/Object;
.method public abstract area()I  # STAYS
.end method
.method public abstract sides()I  # GONE
.end method

.class public interface abstract Lt/Plugin;
.super Ljava/lang/Object;

.class public interface abstract Lt/Marker;  # GONE
.super Ljava/lang/Object;
.implements Ljava/lang/Cloneable;

.class public Lt/Square;  # HAS Lt/Shape;Ljava/lang/Cloneable;
.super Ljava/lang/Object;
.implements Lt/Shape;
.implements Lt/Marker;
.field public unread:I  # GONE(all)
.method public area()I  # HAS sget
  .locals 1
  sget v0, Lt/Main;->sink:I
  return v0
.end method
.method public sides()I  # GONE
  .locals 1
  const/4 v0, 4
  return v0
.end method

# Nothing makes one.
.class public Lt/Circle;  # STAYS
.super Ljava/lang/Object;
.implements Lt/Shape;
.field public radius:I  # GONE
.method public area()I  # GONE
  .locals 1
  sget v0, Lt/Main;->sink:I
  return v0
.end method
.method public toString()Ljava/lang/String;  # GONE
  .locals 1
  const-string v0, "circle"
  return-object v0
.end method

.class public interface abstract annotation Lt/Read;
.super Ljava/lang/Object;
.implements Ljava/lang/annotation/Annotation;
.method public abstract value()I  # STAYS
.end method

.class public interface abstract annotation Lt/Unread;  # GONE(removal,attributes)
.super Ljava/lang/Object;
.implements Ljava/lang/annotation/Annotation;

.class public interface abstract annotation Lt/Invisible;  # GONE(removal,attributes)
.super Ljava/lang/Object;
.implements Ljava/lang/annotation/Annotation;

.class public Lt/InSignature;
# GONE
# WHY(attributes) is in the generic signature of
.super Ljava/lang/Object;

# Without `Visible`, the class in another package would have to name `Hidden` itself.
.class interface abstract Lu/Hidden;
.super Ljava/lang/Object;
.class public interface abstract Lu/Visible;  # STAYS
.super Ljava/lang/Object;
.implements Lu/Hidden;
.class public Lt/Implementer;
# RULE -keep class t.Implementer
# RULE -keep interface u.Hidden
.super Ljava/lang/Object;
.implements Lu/Visible;

# On ART, `Top.act` of a `Bottom` runs the one in the middle.
.class public Lt/Top;
# RULE -keep class t.Top { static *** call(); }
.super Ljava/lang/Object;
.method public act()V
  .locals 0
  return-void
.end method
.method public static call()V
  .locals 1
  new-instance v0, Lt/Bottom;
  invoke-direct {v0}, Lt/Bottom;-><init>()V
  invoke-virtual {v0}, Lt/Top;->act()V
  return-void
.end method
.class public Lu/Middle;
.super Lt/Top;
.method act()V  # HAS yield
  .locals 0
  invoke-static {}, Ljava/lang/Thread;->yield()V
  return-void
.end method
.class public Lt/Bottom;
.super Lu/Middle;
.method public act()V
  .locals 0
  return-void
.end method

.class public Lt/Model;
# RULE -keep class t.Model { public *; }
.super Ljava/lang/Object;
.field public status:Lt/Status;
.field private static lock:Lt/Lock;  # STAYS
.method public static take(Ljava/lang/Object;)V
  .locals 1
  new-instance v0, Lt/Lock;
  invoke-direct {v0}, Lt/Lock;-><init>()V
  iput-object p0, v0, Lt/Lock;->stream:Ljava/lang/Object;
  sput-object v0, Lt/Model;->lock:Lt/Lock;
  return-void
.end method
.class final Lt/Lock;
.super Ljava/lang/Object;
.field stream:Ljava/lang/Object;
.method constructor <init>()V
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  return-void
.end method
.class public final enum Lt/Status;
.super Ljava/lang/Enum;
.method public static values()[Lt/Status;  # STAYS
  .locals 1
  const/4 v0, 0
  new-array v0, v0, [Lt/Status;
  return-object v0
.end method
