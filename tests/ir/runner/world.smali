# The classes that the methods of the text tests can name. Any other, such as LMissing;, is absent.

# Tests add their methods to this class. Nothing is known of what its native methods do.
.class public LT;
.super Ljava/lang/Object;
.field public i:I
.field public j:I
.field public f:F
.field public w:J
.field public z:Z
.field public b:B
.field public c:C
.field public s:S
.field public o:Ljava/lang/Object;
.field public base:LBase;
.field public face:LFace;
.field public volatile shared:I
.field public final fixed:I
.field public static count:I
.field public static volatile flag:I
.method public static native effect()V
.end method
.method public static native use(I)V
.end method
.method public static native use(F)V
.end method
.method public static native use(J)V
.end method
.method public static native use(Ljava/lang/Object;)V
.end method
.method public static native next()I
.end method
.method public static twice(I)I
  .registers 1
  add-int/2addr p0, p0
  return p0
.end method
.method public static divide(II)I
  .registers 2
  div-int/2addr p0, p1
  return p0
.end method
.method public static readCount()I
  .registers 1
  sget v0, LT;->count:I
  return v0
.end method
.method public static setCount(I)V
  .registers 1
  sput p0, LT;->count:I
  return-void
.end method
.method public static fresh()Ljava/lang/Object;
  .registers 1
  new-instance v0, Ljava/lang/Object;
  invoke-direct {v0}, Ljava/lang/Object;-><init>()V
  return-object v0
.end method
.method public static spin(I)I
  .registers 1
  :again
  nop
  if-nez p0, :again
  return p0
.end method
.method public final closed()I
  .registers 1
  const/4 p0, 1
  return p0
.end method
.method public open()I
  .registers 1
  const/4 p0, 1
  return p0
.end method

.class public interface abstract LFace;
.super Ljava/lang/Object;
.method public abstract act()V
.end method

.class public interface abstract LSubFace;
.super Ljava/lang/Object;
.implements LFace;

.class public LBase;
.super Ljava/lang/Object;
.field public x:I
.method public constructor <init>()V
  .registers 1
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  return-void
.end method
.method public constructor <init>(I)V
  .registers 2
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  iput p1, p0, LBase;->x:I
  return-void
.end method
.method public constructor <init>(Z)V
  .registers 2
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  invoke-static {}, LT;->effect()V
  return-void
.end method
.method public final self()LBase;
  .registers 1
  return-object p0
.end method
.method public final asLeft()LLeft;
  .registers 1
  check-cast p0, LLeft;
  return-object p0
.end method

.class public LLeft;
.super LBase;
.implements LFace;
.field public y:I

.class public LRight;
.super LBase;
.implements LFace;

.class public abstract LAbstract;
.super Ljava/lang/Object;

.class public LOrphan;
.super LMissing;

.class public LFinalized;
.super Ljava/lang/Object;
.method public constructor <init>()V
  .registers 1
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  return-void
.end method
.method protected native finalize()V
.end method

# Its initializer has effects.
.class public LLoud;
.super Ljava/lang/Object;
.field public static n:I
.method static constructor <clinit>()V
  .registers 0
  invoke-static {}, LT;->effect()V
  return-void
.end method
.method public constructor <init>()V
  .registers 1
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  return-void
.end method
.method public static same(I)I
  .registers 1
  return p0
.end method

.class public LLoudChild;
.super LLoud;
.field public static m:I

# Its initializer has effects, and no field could trigger it.
.class public LFieldless;
.super Ljava/lang/Object;
.method static constructor <clinit>()V
  .registers 0
  invoke-static {}, LT;->effect()V
  return-void
.end method
.method public static same(I)I
  .registers 1
  return p0
.end method

# Its initializer only sets its own field.
.class public LQuiet;
.super Ljava/lang/Object;
.field public static final n:I
.method static constructor <clinit>()V
  .registers 1
  const/4 v0, 7
  sput v0, LQuiet;->n:I
  return-void
.end method

.class Lother/Hidden;
.super LBase;

.class public Lother/Guarded;
.super Ljava/lang/Object;
.field private secret:I
.field public final fixed:I
.method constructor <init>()V
  .registers 1
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  return-void
.end method
.method protected static same(I)I
  .registers 1
  return p0
.end method

# The platform has a class of this name too, and that one wins.
.class public Lorg/json/JSONObject;
.super Ljava/lang/Object;
.method public static same(I)I
  .registers 1
  return p0
.end method
