# JOB values renumber-lines skip=inline,change-signatures
# JOB eleven renumber-lines skip=inline,change-signatures -keep class t.Many10
# JOB all renumber-lines -neverinline class t.Only { *; }
# JOB no-shrink renumber-lines -dontshrink
# JOB no-optimize renumber-lines -dontoptimize
# JOB open open-world renumber-lines skip=inline
# RULE -keep class t.Main { public *; }
# RULE -keep class t.Many?
# RULE -keepclassmembers class t.Lib { *** kept*(...); *** kept*; }
# RULE -keep class t.Open { int twice(int); }

.class public Lt/Main;
.super Ljava/lang/Object;
.field public static sink:I
.field public static object:Ljava/lang/Object;
.method public static passes(I)V
  .locals 1
  const/16 v0, 42
  invoke-static {v0}, Lt/Lib;->constant(I)V
  invoke-static {v0}, Lt/Lib;->forwards(I)V
  invoke-static {v0}, Lt/Lib;->kept(I)V
  invoke-static {v0}, Lt/Lib;->varying(I)V
  invoke-static {p0}, Lt/Lib;->varying(I)V
  sput v0, Lt/Lib;->setLate:I
  const-string v0, "text"
  invoke-static {v0}, Lt/Lib;->neverNull(Ljava/lang/Object;)V
  new-instance v0, Lt/Only;
  invoke-direct {v0}, Ljava/lang/Object;-><init>()V
  invoke-static {v0}, Lt/Lib;->neverNull(Ljava/lang/Object;)V
  new-instance v0, Lt/Below;
  invoke-direct {v0}, Ljava/lang/Object;-><init>()V
  sput-object v0, Lt/Main;->object:Ljava/lang/Object;
  return-void
.end method
.method public static result()I
  # HAS const 84;
  # HAS Lt/Lib;.answer
  # HAS(no-optimize,open) div-int
  .locals 1
  invoke-static {}, Lt/Lib;->answer()I
  move-result v0
  mul-int/lit8 v0, v0, 4
  div-int/lit8 v0, v0, 2
  return v0
.end method
.method public static keptResult()I  # HAS div-int
  .locals 1
  invoke-static {}, Lt/Lib;->keptAnswer()I
  move-result v0
  mul-int/lit8 v0, v0, 4
  div-int/lit8 v0, v0, 2
  return v0
.end method
.method public static neverWritten()I
  # HAS const 7;
  # HAS(open) sget
  .locals 1
  sget v0, Lt/Lib;->initial:I
  return v0
.end method
.method public static keptField()I  # HAS sget
  .locals 1
  sget v0, Lt/Lib;->keptInitial:I
  return v0
.end method
.method public static mayBeZero()I  # HAS sget
  .locals 1
  sget v0, Lt/Lib;->setLate:I
  return v0
.end method
.method public static setFirst()I  # HAS const 84;
  .locals 1
  sget v0, Lt/Config;->first:I
  mul-int/lit8 v0, v0, 4
  div-int/lit8 v0, v0, 2
  return v0
.end method
.method public static seenEarly()I  # HAS div-int
  .locals 1
  sget v0, Lt/Config;->late:I
  mul-int/lit8 v0, v0, 4
  div-int/lit8 v0, v0, 2
  return v0
.end method
.method public static makesBox()V
  .locals 1
  new-instance v0, Lt/Box;
  invoke-direct {v0}, Lt/Box;-><init>()V
  return-void
.end method
.method public static finalField(Lt/Box;)I  # HAS const 84;
  .locals 1
  iget v0, p0, Lt/Box;->early:I
  mul-int/lit8 v0, v0, 4
  div-int/lit8 v0, v0, 2
  return v0
.end method
# Another thread may see it as it was before the constructor.
.method public static plainField(Lt/Box;)I  # HAS div-int
  .locals 1
  iget v0, p0, Lt/Box;->plain:I
  mul-int/lit8 v0, v0, 4
  div-int/lit8 v0, v0, 2
  return v0
.end method
.method public static setAfterEscape(Lt/Box;)I  # HAS div-int
  .locals 1
  iget v0, p0, Lt/Box;->escaped:I
  mul-int/lit8 v0, v0, 4
  div-int/lit8 v0, v0, 2
  return v0
.end method
.method public static devirtualizes(Lt/Only;I)I
  # HAS(all) invoke-virtual Lt/Only;.twice
  # HAS(open) invoke-interface
  .locals 1
  invoke-interface {p0, p1}, Lt/One;->twice(I)I
  move-result v0
  return v0
.end method
.method public static manyTargets(Lt/Many;)I  # HAS invoke-interface
  .locals 1
  const/16 v0, 21
  invoke-interface {p0, v0}, Lt/Many;->twice(I)I
  move-result v0
  return v0
.end method
.method public static overridesKept(Lt/Below;)I
  .locals 1
  const/16 v0, 21
  invoke-virtual {p0, v0}, Lt/Below;->twice(I)I
  move-result v0
  return v0
.end method
.method public static overridesLibrary(Lt/Only;)Z
  .locals 1
  const/4 v0, 0
  invoke-virtual {p0, v0}, Lt/Only;->equals(Ljava/lang/Object;)Z
  move-result v0
  return v0
.end method

.class public Lt/Lib;
.super Ljava/lang/Object;
.field public static initial:I = 7  # GONE
.field public static keptInitial:I = 7
.field public static setLate:I
.method public static constant(I)V
  # HAS(values,no-shrink) const 84;
  # HAS(no-optimize,open) div-int
  .locals 0
  mul-int/lit8 p0, p0, 4
  div-int/lit8 p0, p0, 2
  sput p0, Lt/Main;->sink:I
  return-void
.end method
.method public static forwards(I)V
  .locals 0
  invoke-static {p0}, Lt/Lib;->constant(I)V
  invoke-static {p0}, Lt/Lib;->forwards(I)V
  return-void
.end method
.method public static kept(I)V  # HAS div-int
  .locals 0
  mul-int/lit8 p0, p0, 4
  div-int/lit8 p0, p0, 2
  sput p0, Lt/Main;->sink:I
  return-void
.end method
.method public static varying(I)V  # HAS div-int
  .locals 0
  mul-int/lit8 p0, p0, 4
  div-int/lit8 p0, p0, 2
  sput p0, Lt/Main;->sink:I
  return-void
.end method
.method public static neverNull(Ljava/lang/Object;)V
  # LACKS if-
  # HAS(open) if-
  .locals 0
  if-eqz p0, :null
  sput-object p0, Lt/Main;->object:Ljava/lang/Object;
  :null
  return-void
.end method
.method public static answer()I
  .locals 1
  const/16 v0, 42
  sput v0, Lt/Main;->sink:I
  return v0
.end method
.method public static keptAnswer()I
  .locals 1
  const/16 v0, 42
  sput v0, Lt/Main;->sink:I
  return v0
.end method

.class public Lt/Config;
.super Ljava/lang/Object;
.field public static first:I
.field public static late:I
.method static constructor <clinit>()V
  .locals 2
  const/16 v0, 42
  sput v0, Lt/Config;->first:I
  invoke-static {}, Lt/Main;->seenEarly()I
  move-result v1
  sput v1, Lt/Main;->sink:I
  sput v0, Lt/Config;->late:I
  return-void
.end method

.class public Lt/Box;
.super Ljava/lang/Object;
.field public final early:I
.field public plain:I
.field public final escaped:I
.method public constructor <init>()V
  .locals 1
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  const/16 v0, 42
  iput v0, p0, Lt/Box;->early:I
  iput v0, p0, Lt/Box;->plain:I
  sput-object p0, Lt/Main;->object:Ljava/lang/Object;
  iput v0, p0, Lt/Box;->escaped:I
  return-void
.end method

.class public interface abstract Lt/One;
.super Ljava/lang/Object;
.method public abstract twice(I)I
.end method

.class public Lt/Only;
.super Ljava/lang/Object;
.implements Lt/One;
.method public twice(I)I
  .locals 0
  mul-int/lit8 p1, p1, 4
  div-int/lit8 p1, p1, 2
  return p1
.end method
.method public equals(Ljava/lang/Object;)Z  # HAS instance-of
  .locals 1
  instance-of v0, p1, Lt/Only;
  return v0
.end method

.class public Lt/Open;
.super Ljava/lang/Object;
.method public twice(I)I
  .locals 0
  return p1
.end method

.class public Lt/Below;
.super Lt/Open;
.method public twice(I)I  # HAS div-int
  .locals 0
  mul-int/lit8 p1, p1, 4
  div-int/lit8 p1, p1, 2
  return p1
.end method

# Ten targets are followed, and eleven are not.
.class public interface abstract Lt/Many;
.super Ljava/lang/Object;
.method public abstract twice(I)I
.end method

.class public Lt/Many0;
.super Ljava/lang/Object;
.implements Lt/Many;
.method public twice(I)I
  # HAS const 42;
  # HAS(eleven) div-int
  .locals 0
  mul-int/lit8 p1, p1, 4
  div-int/lit8 p1, p1, 2
  return p1
.end method

.class public Lt/Many1;
.super Ljava/lang/Object;
.implements Lt/Many;
.method public twice(I)I
  .locals 0
  mul-int/lit8 p1, p1, 4
  div-int/lit8 p1, p1, 2
  return p1
.end method

.class public Lt/Many2;
.super Ljava/lang/Object;
.implements Lt/Many;
.method public twice(I)I
  .locals 0
  mul-int/lit8 p1, p1, 4
  div-int/lit8 p1, p1, 2
  return p1
.end method

.class public Lt/Many3;
.super Ljava/lang/Object;
.implements Lt/Many;
.method public twice(I)I
  .locals 0
  mul-int/lit8 p1, p1, 4
  div-int/lit8 p1, p1, 2
  return p1
.end method

.class public Lt/Many4;
.super Ljava/lang/Object;
.implements Lt/Many;
.method public twice(I)I
  .locals 0
  mul-int/lit8 p1, p1, 4
  div-int/lit8 p1, p1, 2
  return p1
.end method

.class public Lt/Many5;
.super Ljava/lang/Object;
.implements Lt/Many;
.method public twice(I)I
  .locals 0
  mul-int/lit8 p1, p1, 4
  div-int/lit8 p1, p1, 2
  return p1
.end method

.class public Lt/Many6;
.super Ljava/lang/Object;
.implements Lt/Many;
.method public twice(I)I
  .locals 0
  mul-int/lit8 p1, p1, 4
  div-int/lit8 p1, p1, 2
  return p1
.end method

.class public Lt/Many7;
.super Ljava/lang/Object;
.implements Lt/Many;
.method public twice(I)I
  .locals 0
  mul-int/lit8 p1, p1, 4
  div-int/lit8 p1, p1, 2
  return p1
.end method

.class public Lt/Many8;
.super Ljava/lang/Object;
.implements Lt/Many;
.method public twice(I)I
  .locals 0
  mul-int/lit8 p1, p1, 4
  div-int/lit8 p1, p1, 2
  return p1
.end method

.class public Lt/Many9;
.super Ljava/lang/Object;
.implements Lt/Many;
.method public twice(I)I
  .locals 0
  mul-int/lit8 p1, p1, 4
  div-int/lit8 p1, p1, 2
  return p1
.end method

.class public Lt/Many10;
.super Ljava/lang/Object;
.implements Lt/Many;
.method public twice(I)I
  .locals 0
  mul-int/lit8 p1, p1, 4
  div-int/lit8 p1, p1, 2
  return p1
.end method
