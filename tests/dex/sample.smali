# Something of everything that a DEX file can hold.
.class public interface abstract annotation Lp/Tag;
.super Ljava/lang/Object;
.implements Ljava/lang/annotation/Annotation;

.class public abstract Lp/Base;
.super Ljava/lang/Object;
.implements Ljava/lang/Runnable;
.source "Base.java"

.annotation runtime Lp/Tag;
    array = { 0x1, "two", { Lp/Base; } }
    boolean = true
    byte = -0x1t
    char = 'é'
    double = 1.5
    enum = .enum Ljava/lang/Thread$State;->NEW:Ljava/lang/Thread$State;
    field = Lp/Base;->count:I
    float = -0.0f
    long = 0x123456789abL
    method = Lp/Base;->run()V
    nested = .subannotation Lp/Tag;
        name = "inner"
    .end subannotation
    nothing = null
    short = 0x100s
.end annotation
.annotation build Lp/Other;
.end annotation

.field public static a:I = 0x7
.field public static b:J
.field public static final c:Ljava/lang/String; = "text"
.field public static d:Ljava/lang/Class; = [[Lp/Hidden;
.field private count:I
    .annotation build Lp/Other;
    .end annotation
.end field

.method public abstract run()V
.end method

.method public native outside(IJ)V
    .annotation build Lp/Other;
    .end annotation
    .param p2
        .annotation runtime Lp/Tag;
        .end annotation
    .end param
.end method

.method public constructor <init>()V
    .registers 1
    .line 3
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    return-void
.end method

.class public Lp/A;
.super Lp/Base;

.method public run()V
    .registers 1
    const-string v0, "a"
    const-string v0, "a\u0000"
    const-string v0, "a\u0001"
    const-string v0, "\ud83d\ude00"
    const-string v0, "\ud800"
    const-string v0, "\uffff"
    const-string v0, ""
    return-void
.end method

.method static choose(ILjava/util/List;)I
    .registers 6
    .param p0, "key"
    .line 10
    :start
    packed-switch p0, :packed
    sparse-switch p0, :sparse
    .local v0, "numbers":[I
    new-array v0, p0, [I
    .line 300
    fill-array-data v0, :array
    .local v1, "names":Ljava/util/List;, "Ljava/util/List<TT;>;"
    sget v1, Lp/Base;->a:I
    :end
    .catch Ljava/lang/RuntimeException; {:start .. :end} :one
    .catchall {:start .. :end} :two
    .end local v0
    .source "Other.java"
    .line 7
    :one
    const-wide v2, 0x123456789abL
    :two
    if-eqz p0, :start
    return p0
    :packed
    .packed-switch -0x1
        :one
        :two
    .end packed-switch
    :sparse
    .sparse-switch
        -0x5 -> :two
        0x1000 -> :one
    .end sparse-switch
    :array
    .array-data 4
        0x1
        0x2
    .end array-data
.end method

.method static dynamic(Ljava/lang/invoke/MethodHandle;)V
    .registers 2
    const-method-handle v0, static-get@Lp/Base;->a:I
    const-method-type v0, (S)[J
    invoke-polymorphic {p0, v0}, Ljava/lang/invoke/MethodHandle;->invoke([Ljava/lang/Object;)Ljava/lang/Object;, (Lp/A;)V
    invoke-custom {v0}, call_site_0("go", (Lp/A;)V, 0x1, "extra")@Lp/A;->link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;ILjava/lang/String;)Ljava/lang/invoke/CallSite;
    invoke-custom/range {v0 .. v0}, call_site_1("go", (Lp/A;)V, 0x1, "extra")@Lp/A;->link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;ILjava/lang/String;)Ljava/lang/invoke/CallSite;
    return-void
.end method
