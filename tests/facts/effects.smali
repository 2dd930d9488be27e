.class public final LBox;
.super Ljava/lang/Object;
.field public value:I
.field public volatile flag:I
.field public next:LBox;
.field public view:Lgone/View;
.field public static last:LBox;
.method public constructor <init>()V
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  return-void
.end method
.method public constructor <init>(I)V
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  iput p1, p0, LBox;->value:I
  return-void
.end method
.method public constructor <init>(Z)V
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  sput-object p0, LBox;->last:LBox;
  return-void
.end method
.method public constructor <init>(LBox;)V
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  iput-object p0, p1, LBox;->next:LBox;
  return-void
.end method
.method public constructor <init>(Lgone/View;)V
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  iput-object p1, p0, LBox;->view:Lgone/View;
  return-void
.end method
.method public constructor <init>(Ljava/lang/Object;)V
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  iput-object p1, p0, LBox;->view:Lgone/View;
  return-void
.end method
.method public get()I
  .locals 1
  iget v0, p0, LBox;->value:I
  return v0
.end method
.method public getFlag()I
  .locals 1
  iget v0, p0, LBox;->flag:I
  return v0
.end method
.method public getNext()LBox;
  .locals 1
  iget-object v0, p0, LBox;->next:LBox;
  return-object v0
.end method
.method public set(I)LBox;
  .locals 0
  iput p1, p0, LBox;->value:I
  return-object p0
.end method
.method public reset()LBox;
  .locals 1
  const/4 v0, 0
  invoke-virtual {p0, v0}, LBox;->set(I)LBox;
  move-result-object v0
  return-object v0
.end method
.method public either(LBox;)LBox;
  .locals 0
  if-eqz p1, :own
  return-object p1
  :own
  return-object p0
.end method
.method public cast()Ljava/lang/String;
  .locals 0
  check-cast p0, Ljava/lang/String;
  return-object p0
.end method
.method public fail()LBox;
  .locals 1
  new-instance v0, Ljava/lang/NullPointerException;
  invoke-direct {v0}, Ljava/lang/NullPointerException;-><init>()V
  throw v0
.end method

.class public LFinalized;
.super Ljava/lang/Object;
.method public constructor <init>()V
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  return-void
.end method
.method protected finalize()V
  .locals 0
  return-void
.end method

.class public LUtil;
.super Ljava/lang/Object;
.method public static add(II)I
  .locals 1
  add-int v0, p0, p1
  return v0
.end method
.method public static divide(II)I
  .locals 1
  div-int v0, p0, p1
  return v0
.end method
.method public static halve(I)I
  .locals 1
  div-int/lit8 v0, p0, 2
  return v0
.end method
.method public static twice(I)I
  .locals 1
  invoke-static {p0, p0}, LUtil;->add(II)I
  move-result v0
  return v0
.end method
.method public static loop(I)V
  .locals 1
  :again
  if-nez p0, :again
  return-void
.end method
.method public static jumpsBack(I)I
  .locals 1
  if-eqz p0, :zero
  :done
  return p0
  :zero
  const/4 p0, 1
  goto :done
.end method
.method public static ping()V
  .locals 1
  invoke-static {}, LUtil;->pong()V
  return-void
.end method
.method public static pong()V
  .locals 1
  invoke-static {}, LUtil;->ping()V
  return-void
.end method
.method public static read(LBox;)I
  .locals 1
  iget v0, p0, LBox;->value:I
  return v0
.end method
.method public static readIfThere(LBox;)I
  .locals 1
  const/4 v0, 0
  if-eqz p0, :done
  invoke-virtual {p0}, LBox;->get()I
  move-result v0
  :done
  return v0
.end method
.method public static write(LBox;)V
  .locals 1
  const/4 v0, 0
  iput v0, p0, LBox;->value:I
  return-void
.end method
.method public static make()LBox;
  .locals 2
  new-instance v0, LBox;
  const/4 v1, 1
  invoke-direct {v0, v1}, LBox;-><init>(I)V
  invoke-virtual {v0, v1}, LBox;->set(I)LBox;
  return-object v0
.end method
.method public static makeFinalized()V
  .locals 1
  new-instance v0, LFinalized;
  invoke-direct {v0}, LFinalized;-><init>()V
  return-void
.end method
.method public static fill(I)[I
  .locals 2
  const/4 v0, 2
  new-array v0, v0, [I
  const/4 v1, 1
  aput p0, v0, v1
  return-object v0
.end method
.method public static overfill(I)[I
  .locals 2
  const/4 v0, 2
  new-array v0, v0, [I
  const/4 v1, 2
  aput p0, v0, v1
  return-object v0
.end method
.method public static misfill(Ljava/lang/Object;)V
  .locals 2
  const/4 v0, 1
  new-array v0, v0, [Ljava/lang/String;
  const/4 v1, 0
  aput-object p0, v0, v1
  return-void
.end method
.method public static allocate(I)V
  .locals 1
  new-array v0, p0, [I
  return-void
.end method
.method public static lock(LBox;)V
  .locals 1
  monitor-enter p0
  monitor-exit p0
  return-void
.end method
.method public static nameMissing()V
  .locals 1
  const-class v0, Lgone/View;
  return-void
.end method
.method public static nameBox()V
  .locals 1
  const-class v0, LBox;
  return-void
.end method
.method public static maybe(I)Ljava/lang/String;
  .locals 1
  if-eqz p0, :none
  const-string v0, "some"
  return-object v0
  :none
  const/4 v0, 0
  return-object v0
.end method
.method public static print(I)Ljava/lang/String;
  .locals 1
  new-instance v0, Ljava/lang/StringBuilder;
  invoke-direct {v0}, Ljava/lang/StringBuilder;-><init>()V
  invoke-virtual {v0, p0}, Ljava/lang/StringBuilder;->append(I)Ljava/lang/StringBuilder;
  move-result-object v0
  invoke-virtual {v0}, Ljava/lang/StringBuilder;->toString()Ljava/lang/String;
  move-result-object v0
  return-object v0
.end method
.method public static keep(Ljava/lang/Object;)V
  .locals 1
  invoke-static {p0}, Ljava/lang/ref/Reference;->reachabilityFence(Ljava/lang/Object;)V
  return-void
.end method
.method public static fail()V
  .locals 1
  new-instance v0, Ljava/lang/NullPointerException;
  invoke-direct {v0}, Ljava/lang/NullPointerException;-><init>()V
  throw v0
.end method
.method public static complain()V
  .locals 1
  return-void
.end method
.method public static a(JLjava/lang/Object;)V
  .locals 1
  if-nez p2, :fine
  invoke-static {}, LUtil;->fail()V
  :fine
  return-void
.end method
.method public static b(Ljava/lang/Object;)V
  .locals 1
  if-eqz p0, :null
  return-void
  :null
  new-instance v0, Ljava/lang/NullPointerException;
  invoke-direct {v0}, Ljava/lang/NullPointerException;-><init>()V
  throw v0
.end method
.method public static checkNotNull(Ljava/lang/Object;)V
  .locals 1
  if-nez p0, :fine
  invoke-static {}, LUtil;->complain()V
  :fine
  return-void
.end method
.method public static checkNull(Ljava/lang/Object;)V
  .locals 1
  if-nez p0, :some
  return-void
  :some
  new-instance v0, Ljava/lang/NullPointerException;
  invoke-direct {v0}, Ljava/lang/NullPointerException;-><init>()V
  throw v0
.end method
.method public static checkNotZero(I)V
  .locals 1
  if-eqz p0, :zero
  return-void
  :zero
  new-instance v0, Ljava/lang/NullPointerException;
  invoke-direct {v0}, Ljava/lang/NullPointerException;-><init>()V
  throw v0
.end method
.method public static checksConstant()V
  .locals 1
  const-string v0, "x"
  invoke-static {v0}, LUtil;->b(Ljava/lang/Object;)V
  return-void
.end method
.method public static checksArgument(Ljava/lang/Object;)V
  .locals 1
  invoke-static {p0}, LUtil;->b(Ljava/lang/Object;)V
  return-void
.end method
.method public static marked()V
  .locals 0
  .annotation build LKeepAsIs;
  .end annotation
  return-void
.end method
.method public static native outside()V
.end method

.class public LUtilChild;
.super LUtil;
.method public static idle()V
  .locals 1
  return-void
.end method

.class public LSensitive;
.super Ljava/lang/Object;
.field private pointer:J
  .annotation runtime Ldalvik/annotation/optimization/ReachabilitySensitive;
  .end annotation
.end field
.method public static idle()V
  .locals 1
  return-void
.end method

.class public LSettings;
.super Ljava/lang/Object;
.field public final same:I
.field public final differs:I
.field public final late:I
.field public final patched:I
.field public loose:I
.field public final narrow:B
.method public constructor <init>()V
  .locals 1
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  const/4 v0, 7
  iput v0, p0, LSettings;->same:I
  iput v0, p0, LSettings;->differs:I
  iput v0, p0, LSettings;->loose:I
  const/16 v0, 300
  iput-byte v0, p0, LSettings;->narrow:B
  invoke-virtual {p0}, LSettings;->patch()V
  iput v0, p0, LSettings;->late:I
  return-void
.end method
.method public constructor <init>(I)V
  .locals 1
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  const/4 v0, 7
  iput v0, p0, LSettings;->same:I
  iput p1, p0, LSettings;->differs:I
  iput v0, p0, LSettings;->loose:I
  const/16 v0, 300
  iput-byte v0, p0, LSettings;->narrow:B
  iput v0, p0, LSettings;->late:I
  return-void
.end method
.method public constructor <init>(Z)V
  .locals 0
  invoke-direct {p0}, LSettings;-><init>()V
  return-void
.end method
.method public patch()V
  .locals 1
  const/4 v0, 1
  iput v0, p0, LSettings;->patched:I
  return-void
.end method
