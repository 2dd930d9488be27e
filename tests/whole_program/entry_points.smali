# What stays without a rule, each beside something like it that goes.
# JOB all lib renumber-lines skip=inline
# JOB no-lib
# RULE -keep class t.Main { public *; }
# RULE -keepattributes RuntimeVisibleAnnotations

.class public Lt/Main;
.super Ljava/lang/Object;
.field public static sink:Ljava/lang/Object;
.method public static makes()V
  .locals 1
  new-instance v0, Lt/Task;
  invoke-direct {v0}, Ljava/lang/Object;-><init>()V
  sput-object v0, Lt/Main;->sink:Ljava/lang/Object;
  new-instance v0, Lt/Background;
  invoke-direct {v0}, Ljava/lang/Object;-><init>()V
  sput-object v0, Lt/Main;->sink:Ljava/lang/Object;
  new-instance v0, Lt/Orphan;
  invoke-direct {v0}, Ljava/lang/Object;-><init>()V
  sput-object v0, Lt/Main;->sink:Ljava/lang/Object;
  new-instance v0, Lt/Bridge;
  invoke-direct {v0}, Ljava/lang/Object;-><init>()V
  sput-object v0, Lt/Main;->sink:Ljava/lang/Object;
  sget-object v0, Lt/Colour;->RED:Lt/Colour;
  sput-object v0, Lt/Main;->sink:Ljava/lang/Object;
  return-void
.end method
.method public static handles()V
  .locals 1
  const-method-handle v0, invoke-static@Lt/Handled;->target(I)I
  sput-object v0, Lt/Main;->sink:Ljava/lang/Object;
  const-method-handle v0, static-put@Lt/Handled;->field:I
  sput-object v0, Lt/Main;->sink:Ljava/lang/Object;
  invoke-custom {}, call_site_0("run", ()V)@Lt/Handled;->bootstrap(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;
  const/4 v0, 1
  invoke-static {v0}, Lt/Handled;->target(I)I
  return-void
.end method
.method public static serializes(Ljava/io/ObjectOutputStream;)V
  .locals 1
  new-instance v0, Lt/Stored;
  invoke-direct {v0}, Ljava/lang/Object;-><init>()V
  invoke-virtual {p0, v0}, Ljava/io/ObjectOutputStream;->writeObject(Ljava/lang/Object;)V
  new-instance v0, Lt/Unnumbered;
  invoke-direct {v0}, Ljava/lang/Object;-><init>()V
  invoke-virtual {p0, v0}, Ljava/io/ObjectOutputStream;->writeObject(Ljava/lang/Object;)V
  return-void
.end method
.method public static loads()Ljava/lang/Object;
  .locals 3
  const-string v0, "t.Loaded"
  invoke-static {v0}, Ljava/lang/Class;->forName(Ljava/lang/String;)Ljava/lang/Class;
  move-result-object v0
  const-string v1, "byName"
  const/4 v2, 0
  invoke-virtual {v0, v1, v2}, Ljava/lang/Class;->getMethod(Ljava/lang/String;[Ljava/lang/Class;)Ljava/lang/reflect/Method;
  move-result-object v0
  return-object v0
.end method
.method public static findsInAnyClass(Ljava/lang/Class;)Ljava/lang/Object;
  .locals 1
  const-string v0, "anywhere"
  invoke-virtual {p0, v0}, Ljava/lang/Class;->getDeclaredField(Ljava/lang/String;)Ljava/lang/reflect/Field;
  move-result-object v0
  return-object v0
.end method
.method public static listsFields()Ljava/lang/Object;
  .locals 1
  const-class v0, Lt/Listed;
  invoke-virtual {v0}, Ljava/lang/Class;->getDeclaredFields()[Ljava/lang/reflect/Field;
  move-result-object v0
  return-object v0
.end method
.method public static updates()Ljava/lang/Object;
  .locals 2
  const-class v0, Lt/Counter;
  const-string v1, "count"
  invoke-static {v0, v1}, Ljava/util/concurrent/atomic/AtomicIntegerFieldUpdater;->newUpdater(Ljava/lang/Class;Ljava/lang/String;)Ljava/util/concurrent/atomic/AtomicIntegerFieldUpdater;
  move-result-object v0
  return-object v0
.end method
.method public static readsUpdated(Lt/Counter;)I  # HAS iget
  .locals 1
  iget v0, p0, Lt/Counter;->count:I
  return v0
.end method
.method public static proxies(Ljava/lang/reflect/InvocationHandler;)I
  # HAS invoke-interface Lt/Proxied;.get:(I)I
  .locals 2
  const-class v0, Lt/Proxied;
  filled-new-array {v0}, [Ljava/lang/Class;
  move-result-object v0
  const/4 v1, 0
  invoke-static {v1, v0, p0}, Ljava/lang/reflect/Proxy;->newProxyInstance(Ljava/lang/ClassLoader;[Ljava/lang/Class;Ljava/lang/reflect/InvocationHandler;)Ljava/lang/Object;
  move-result-object v0
  check-cast v0, Lt/Proxied;
  const/4 v1, 5
  invoke-interface {v0, v1}, Lt/Proxied;->get(I)I
  move-result v0
  return v0
.end method
.method public static castsMade(Ljava/lang/Object;)V  # LACKS throw
  .locals 0
  check-cast p0, Lt/Model;
  invoke-virtual {p0}, Lt/Model;->use()V
  return-void
.end method
.method public static namesArray()Ljava/lang/Class;
  .locals 1
  const-class v0, [Lt/Element;
  return-object v0
.end method

.class public Lt/Model;
.super Ljava/lang/Object;
.method public use()V  # WHY is called by Lt/Main;.castsMade
  .locals 0
  sput-object p0, Lt/Main;->sink:Ljava/lang/Object;
  return-void
.end method

.class public Lt/Element;
.super Ljava/lang/Object;
.method public toString()Ljava/lang/String;  # STAYS
  .locals 1
  const-string v0, "element"
  return-object v0
.end method

# Only the subclass says that `run` is Runnable's.
.class public Lt/Base;
.super Ljava/lang/Object;
.method public run()V  # WHY overrides a library method
  .locals 0
  return-void
.end method
.method public walk()V
  # GONE
  # STAYS(no-lib)
  .locals 0
  return-void
.end method

.class public Lt/Task;
.super Lt/Base;
.implements Ljava/lang/Runnable;
.method public hashCode()I  # STAYS
  .locals 1
  const/4 v0, 1
  return v0
.end method
.method protected finalize()V  # STAYS
  .locals 0
  return-void
.end method

.class public Lt/Background;
.super Landroid/app/Service;
.implements Landroid/os/Parcelable;
.field public static CREATOR:Ljava/lang/Object;  # STAYS
.method public stopSelf()V  # STAYS
  .locals 0
  return-void
.end method
.method public onSomethingNewer()V  # WHY may override a platform method
  .locals 0
  return-void
.end method
.method public helper()V  # GONE
  .locals 0
  return-void
.end method

.class public Lt/Orphan;
.super Lmissing/Parent;
.method public mayOverride()V  # WHY unknown supertype
  .locals 0
  return-void
.end method
.method private cannotOverride()V  # GONE
  .locals 0
  return-void
.end method

.class public Lt/Bridge;
.super Ljava/lang/Object;
.method public fromScript()V  # HAS JavascriptInterface
  .locals 0
  .annotation runtime Landroid/webkit/JavascriptInterface;
  .end annotation
  return-void
.end method
.method public notFromScript()V  # GONE
  .locals 0
  return-void
.end method

.class public Lt/Native;  # WHY has a native method
.super Ljava/lang/Object;
.field private handle:J  # STAYS
.method private static native call(Lt/Passed;)V  # HAS (Lt/Passed;)V
.end method

.class public Lt/Passed;
.super Ljava/lang/Object;
.field private size:I  # STAYS

.class public Lt/Handled;
.super Ljava/lang/Object;
.field public static field:I  # STAYS
.method public static target(I)I  # HAS (I)I div-int
  .locals 0
  div-int/2addr p0, p0
  return p0
.end method
.method public static bootstrap(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;
  # HAS MethodType;)
  .locals 1
  const/4 v0, 0
  return-object v0
.end method
.method public static other()V  # GONE
  .locals 0
  return-void
.end method

.class public Lt/Unserializable;
.super Ljava/lang/Object;
.method public constructor <init>()V  # STAYS
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  return-void
.end method

.class public Lt/Stored;
.super Lt/Unserializable;
.implements Ljava/io/Serializable;
.field private static final serialVersionUID:J = 1L  # STAYS
.field private written:I  # STAYS
.field private transient skipped:I  # GONE
.method private writeObject(Ljava/io/ObjectOutputStream;)V  # STAYS
  .locals 0
  return-void
.end method
.method private readResolve()Ljava/lang/Object;  # STAYS
  .locals 0
  return-object p0
.end method
.method public uncalled()V  # GONE
  .locals 0
  return-void
.end method

.class public Lt/Unnumbered;
.super Ljava/lang/Object;
.implements Ljava/io/Serializable;
.method public hashed()V  # WHY default serialVersionUID
  .locals 0
  return-void
.end method
.method private notHashed()V  # GONE
  .locals 0
  return-void
.end method

.class public final enum Lt/Colour;
.super Ljava/lang/Enum;
.field public static final enum RED:Lt/Colour;
.field public static final enum BLUE:Lt/Colour;  # STAYS
.method static constructor <clinit>()V
  .locals 2
  new-instance v0, Lt/Colour;
  const/4 v1, 0
  invoke-direct {v0, v1, v1}, Ljava/lang/Enum;-><init>(Ljava/lang/String;I)V
  sput-object v0, Lt/Colour;->RED:Lt/Colour;
  return-void
.end method
.method public static values()[Lt/Colour;  # WHY lists the constants of
  .locals 1
  const/4 v0, 0
  return-object v0
.end method
.method public static valueOf(Ljava/lang/String;)Lt/Colour;  # GONE
  .locals 1
  const/4 v0, 0
  return-object v0
.end method

.class public Lt/Loaded;  # WHY is named by a string in Lt/Main;.loads
.super Ljava/lang/Object;
.field private anywhere:I  # STAYS
.field private nowhere:I  # GONE
.method public constructor <init>()V  # STAYS
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  return-void
.end method
.method public byName()V  # WHY reflection
  .locals 0
  return-void
.end method
.method public notByName()V  # GONE
  .locals 0
  return-void
.end method

.class public Lt/Listed;
.super Ljava/lang/Object;
.field private any:I  # STAYS
.method public noField()V  # GONE
  .locals 0
  return-void
.end method

.class public Lt/Counter;
.super Ljava/lang/Object;
.field volatile count:I  # STAYS
.field volatile other:I  # GONE

.class public interface abstract Lt/Proxied;
.super Ljava/lang/Object;
.method public abstract get(I)I  # HAS (I)I
.end method
