# Runs the cases of a script, and prints "case NAME", each call's output, and "end", parted by "--".
# The harness is never optimized: to dexmill it is code outside the app.
#
# A script has a line for each case:  NAME,OPTIONS,CALL,CALL...
# OPTIONS holds G to count finalized objects.
# A CALL is the value of SDK_INT and then the arguments (see Arguments), separated by spaces.
.class public Lh/Main;
.super Ljava/lang/Thread;

.field private final words:[Ljava/lang/String;

.method private constructor <init>([Ljava/lang/String;)V
    .locals 0
    invoke-direct {p0}, Ljava/lang/Thread;-><init>()V
    iput-object p1, p0, Lh/Main;->words:[Ljava/lang/String;
    return-void
.end method

.method public static main([Ljava/lang/String;)V
    .locals 6
    const/4 v0, 0
    aget-object v0, p0, v0
    new-instance v1, Ljava/io/FileReader;
    invoke-direct {v1, v0}, Ljava/io/FileReader;-><init>(Ljava/lang/String;)V
    new-instance v0, Ljava/io/BufferedReader;
    invoke-direct {v0, v1}, Ljava/io/BufferedReader;-><init>(Ljava/io/Reader;)V
    :next
    invoke-virtual {v0}, Ljava/io/BufferedReader;->readLine()Ljava/lang/String;
    move-result-object v1
    if-eqz v1, :stop
    const-string v2, ","
    invoke-virtual {v1, v2}, Ljava/lang/String;->split(Ljava/lang/String;)[Ljava/lang/String;
    move-result-object v1

    # On its own thread, a case that hangs can be given up, and leaves no lock or reference behind.
    new-instance v2, Lh/Main;
    invoke-direct {v2, v1}, Lh/Main;-><init>([Ljava/lang/String;)V
    invoke-virtual {v2}, Lh/Main;->start()V
    const-wide/16 v3, 20000
    invoke-virtual {v2, v3, v4}, Lh/Main;->join(J)V
    invoke-virtual {v2}, Lh/Main;->isAlive()Z
    move-result v3
    if-nez v3, :stop

    const-string v3, "G"
    invoke-direct {v2, v3}, Lh/Main;->has(Ljava/lang/String;)Z
    move-result v3
    if-eqz v3, :print
    invoke-static {}, Lh/Main;->countFinalized()V
    :print
    invoke-static {}, Lh/Trace;->endCase()V
    goto :next

    :stop
    invoke-static {}, Ljava/lang/Runtime;->getRuntime()Ljava/lang/Runtime;
    move-result-object v0
    const/4 v1, 0
    invoke-virtual {v0, v1}, Ljava/lang/Runtime;->halt(I)V
    return-void
.end method

.method private has(Ljava/lang/String;)Z
    .locals 2
    iget-object v0, p0, Lh/Main;->words:[Ljava/lang/String;
    const/4 v1, 1
    aget-object v0, v0, v1
    invoke-virtual {v0, p1}, Ljava/lang/String;->contains(Ljava/lang/CharSequence;)Z
    move-result v0
    return v0
.end method

.method private static countFinalized()V
    .locals 1
    invoke-static {}, Ljava/lang/Runtime;->getRuntime()Ljava/lang/Runtime;
    move-result-object v0
    invoke-virtual {v0}, Ljava/lang/Runtime;->gc()V
    invoke-virtual {v0}, Ljava/lang/Runtime;->runFinalization()V
    invoke-virtual {v0}, Ljava/lang/Runtime;->gc()V
    invoke-virtual {v0}, Ljava/lang/Runtime;->runFinalization()V
    sget v0, Lw/Finalizable;->finalized:I
    invoke-static {v0}, Lh/Trace;->log(I)V
    invoke-static {}, Lh/Trace;->endCall()V
    const/4 v0, 0
    sput v0, Lw/Finalizable;->finalized:I
    return-void
.end method

.method public run()V
    .locals 5
    iget-object v0, p0, Lh/Main;->words:[Ljava/lang/String;
    const/4 v1, 0
    aget-object v1, v0, v1
    invoke-static {v1}, Lh/Trace;->beginCase(Ljava/lang/String;)V
    const-string v2, "t."
    invoke-virtual {v2, v1}, Ljava/lang/String;->concat(Ljava/lang/String;)Ljava/lang/String;
    move-result-object v1
    const/4 v2, 2
    :next
    array-length v3, v0
    if-ge v2, v3, :done
    invoke-static {v2}, Lw/Base;->reset(I)V
    aget-object v3, v0, v2
    invoke-static {v3}, Lh/Arguments;->parse(Ljava/lang/String;)[Ljava/lang/Object;
    move-result-object v3
    invoke-static {v1, v3}, Lh/Main;->call(Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/Object;
    move-result-object v4
    invoke-static {v4}, Lh/Trace;->log(Ljava/lang/Object;)V
    invoke-static {v3}, Lh/Trace;->logHeap([Ljava/lang/Object;)V
    invoke-static {}, Lh/Trace;->endCall()V
    add-int/lit8 v2, v2, 1
    goto :next
    :done
    return-void
.end method

# Calls the class's method `run`, or else its constructor. Returns the result or what was thrown.
.method private static call(Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/Object;
    .locals 6
    :try
    invoke-static {p0}, Ljava/lang/Class;->forName(Ljava/lang/String;)Ljava/lang/Class;
    move-result-object v0
    invoke-virtual {v0}, Ljava/lang/Class;->getDeclaredMethods()[Ljava/lang/reflect/Method;
    move-result-object v1
    array-length v2, v1
    const-string v3, "run"
    :search
    if-eqz v2, :construct
    add-int/lit8 v2, v2, -1
    aget-object v4, v1, v2
    invoke-virtual {v4}, Ljava/lang/reflect/Method;->getName()Ljava/lang/String;
    move-result-object v5
    invoke-virtual {v3, v5}, Ljava/lang/String;->equals(Ljava/lang/Object;)Z
    move-result v5
    if-eqz v5, :search
    invoke-virtual {v0}, Ljava/lang/Class;->newInstance()Ljava/lang/Object;
    move-result-object v0
    invoke-virtual {v4, v0, p1}, Ljava/lang/reflect/Method;->invoke(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;
    move-result-object v0
    return-object v0
    :construct
    invoke-virtual {v0}, Ljava/lang/Class;->getDeclaredConstructors()[Ljava/lang/reflect/Constructor;
    move-result-object v0
    aget-object v0, v0, v2
    invoke-virtual {v0, p1}, Ljava/lang/reflect/Constructor;->newInstance([Ljava/lang/Object;)Ljava/lang/Object;
    move-result-object v0
    return-object v0
    :end
    .catch Ljava/lang/reflect/InvocationTargetException; {:try .. :end} :thrown
    .catchall {:try .. :end} :unusable

    :thrown
    move-exception v0
    const-string v1, "threw"
    invoke-static {v1}, Lh/Trace;->write(Ljava/lang/String;)V
    invoke-virtual {v0}, Ljava/lang/Throwable;->getCause()Ljava/lang/Throwable;
    move-result-object v0
    return-object v0

    :unusable
    move-exception v0
    const-string v1, "UNUSABLE"
    invoke-static {v1}, Lh/Trace;->write(Ljava/lang/String;)V
    return-object v0
.end method
