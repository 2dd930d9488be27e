# A second thread, which makes a load that moved across a volatile access or a monitor visible.
# Holding the lock of the class Base, it waits for `go`, changes `shared`, then sets `done`.
.class public Lh/Partner;
.super Ljava/lang/Thread;

.field private volatile ready:Z

.method private constructor <init>()V
    .locals 0
    invoke-direct {p0}, Ljava/lang/Thread;-><init>()V
    return-void
.end method

# Returns once the partner holds the lock.
.method public static begin()V
    .locals 2
    const/4 v0, 0
    sput v0, Lw/Base;->go:I
    sput v0, Lw/Base;->done:I
    sput v0, Lw/Base;->shared:I
    new-instance v0, Lh/Partner;
    invoke-direct {v0}, Lh/Partner;-><init>()V
    invoke-virtual {v0}, Lh/Partner;->start()V
    :wait
    invoke-static {}, Ljava/lang/Thread;->yield()V
    iget-boolean v1, v0, Lh/Partner;->ready:Z
    if-eqz v1, :wait
    return-void
.end method

.method public run()V
    .locals 3
    const-class v0, Lw/Base;
    const/4 v1, 1
    monitor-enter v0
    iput-boolean v1, p0, Lh/Partner;->ready:Z
    :wait
    invoke-static {}, Ljava/lang/Thread;->yield()V
    sget v2, Lw/Base;->go:I
    if-eqz v2, :wait
    sput v1, Lw/Base;->shared:I
    sput v1, Lw/Base;->done:I
    monitor-exit v0
    return-void
.end method
