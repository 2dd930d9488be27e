# Records what a case does. Prints no exception message and no identity hash:
# objects are numbered in the order in which a call shows them.
.class public Lh/Trace;
.super Ljava/lang/Object;

.field private static text:Ljava/lang/StringBuilder;
.field private static numbers:Ljava/util/IdentityHashMap;

.method public static beginCase(Ljava/lang/String;)V
    .locals 2
    new-instance v0, Ljava/lang/StringBuilder;
    const-string v1, "case "
    invoke-direct {v0, v1}, Ljava/lang/StringBuilder;-><init>(Ljava/lang/String;)V
    sput-object v0, Lh/Trace;->text:Ljava/lang/StringBuilder;
    invoke-virtual {v0, p0}, Ljava/lang/StringBuilder;->append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    invoke-static {}, Lh/Trace;->endCall()V
    return-void
.end method

.method public static endCall()V
    .locals 1
    const-string v0, "\n--\n"
    invoke-static {v0}, Lh/Trace;->append(Ljava/lang/Object;)V
    new-instance v0, Ljava/util/IdentityHashMap;
    invoke-direct {v0}, Ljava/util/IdentityHashMap;-><init>()V
    sput-object v0, Lh/Trace;->numbers:Ljava/util/IdentityHashMap;
    return-void
.end method

.method public static endCase()V
    .locals 2
    sget-object v0, Lh/Trace;->text:Ljava/lang/StringBuilder;
    const-string v1, "end\n"
    invoke-virtual {v0, v1}, Ljava/lang/StringBuilder;->append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    invoke-virtual {v0}, Ljava/lang/StringBuilder;->toString()Ljava/lang/String;
    move-result-object v0
    invoke-virtual {v0}, Ljava/lang/String;->getBytes()[B
    move-result-object v0
    sget-object v1, Ljava/lang/System;->out:Ljava/io/PrintStream;
    invoke-virtual {v1, v0}, Ljava/io/PrintStream;->write([B)V
    invoke-virtual {v1}, Ljava/io/PrintStream;->flush()V
    return-void
.end method

.method public static write(Ljava/lang/String;)V
    .locals 2
    sget-object v0, Lh/Trace;->text:Ljava/lang/StringBuilder;
    invoke-virtual {v0, p0}, Ljava/lang/StringBuilder;->append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    const/16 v1, ' '
    invoke-virtual {v0, v1}, Ljava/lang/StringBuilder;->append(C)Ljava/lang/StringBuilder;
    return-void
.end method

.method public static log(I)V
    .locals 0
    invoke-static {p0}, Ljava/lang/Integer;->toString(I)Ljava/lang/String;
    move-result-object p0
    invoke-static {p0}, Lh/Trace;->write(Ljava/lang/String;)V
    return-void
.end method

.method public static log(J)V
    .locals 0
    invoke-static {p0, p1}, Ljava/lang/Long;->toString(J)Ljava/lang/String;
    move-result-object p0
    invoke-static {p0}, Lh/Trace;->write(Ljava/lang/String;)V
    return-void
.end method

# floatToIntBits and doubleToLongBits give every NaN the same bits.
.method public static log(F)V
    .locals 0
    invoke-static {p0}, Ljava/lang/Float;->floatToIntBits(F)I
    move-result p0
    invoke-static {p0}, Lh/Trace;->log(I)V
    return-void
.end method

.method public static log(D)V
    .locals 0
    invoke-static {p0, p1}, Ljava/lang/Double;->doubleToLongBits(D)J
    move-result-wide p0
    invoke-static {p0, p1}, Lh/Trace;->log(J)V
    return-void
.end method

.method public static log(Ljava/lang/Object;)V
    .locals 1
    if-nez p0, :object
    const-string v0, "null"
    invoke-static {v0}, Lh/Trace;->write(Ljava/lang/String;)V
    return-void
    :object
    instance-of v0, p0, Ljava/lang/Throwable;
    if-eqz v0, :plain
    invoke-static {p0}, Lh/Trace;->logFrames(Ljava/lang/Throwable;)V
    return-void
    :plain
    invoke-virtual {p0}, Ljava/lang/Object;->getClass()Ljava/lang/Class;
    move-result-object v0
    invoke-virtual {v0}, Ljava/lang/Class;->getName()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, Lh/Trace;->write(Ljava/lang/String;)V
    invoke-static {p0}, Lh/Trace;->digest(Ljava/lang/Object;)I
    move-result v0
    invoke-static {v0}, Lh/Trace;->log(I)V
    return-void
.end method

# Prints a stack trace as Java does, with its causes, but without messages or the harness's frames.
.method private static logFrames(Ljava/lang/Throwable;)V
    .locals 5
    const-string v0, "\n"
    :throwable
    invoke-static {v0}, Lh/Trace;->append(Ljava/lang/Object;)V
    invoke-virtual {p0}, Ljava/lang/Object;->getClass()Ljava/lang/Class;
    move-result-object v0
    invoke-virtual {v0}, Ljava/lang/Class;->getName()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, Lh/Trace;->append(Ljava/lang/Object;)V
    invoke-virtual {p0}, Ljava/lang/Throwable;->getStackTrace()[Ljava/lang/StackTraceElement;
    move-result-object v0
    const/4 v1, 0
    :frame
    array-length v2, v0
    if-ge v1, v2, :cause
    aget-object v2, v0, v1
    invoke-virtual {v2}, Ljava/lang/StackTraceElement;->getClassName()Ljava/lang/String;
    move-result-object v3
    const-string v4, "h.Main"
    invoke-virtual {v4, v3}, Ljava/lang/String;->equals(Ljava/lang/Object;)Z
    move-result v3
    if-nez v3, :cause
    const-string v3, "\n\tat "
    invoke-static {v3}, Lh/Trace;->append(Ljava/lang/Object;)V
    invoke-static {v2}, Lh/Trace;->append(Ljava/lang/Object;)V
    add-int/lit8 v1, v1, 1
    goto :frame
    :cause
    invoke-virtual {p0}, Ljava/lang/Throwable;->getCause()Ljava/lang/Throwable;
    move-result-object p0
    const-string v0, "\nCaused by: "
    if-nez p0, :throwable
    const-string v0, "\n"
    invoke-static {v0}, Lh/Trace;->append(Ljava/lang/Object;)V
    return-void
.end method

.method private static append(Ljava/lang/Object;)V
    .locals 1
    sget-object v0, Lh/Trace;->text:Ljava/lang/StringBuilder;
    invoke-virtual {v0, p0}, Ljava/lang/StringBuilder;->append(Ljava/lang/Object;)Ljava/lang/StringBuilder;
    return-void
.end method

# Logs one number for the static fields and for what the arguments now hold.
.method public static logHeap([Ljava/lang/Object;)V
    .locals 3
    const-string v0, "heap"
    invoke-static {v0}, Lh/Trace;->write(Ljava/lang/String;)V
    invoke-static {}, Lw/Base;->digestStatics()I
    move-result v0
    array-length v1, p0
    :next
    if-eqz v1, :done
    add-int/lit8 v1, v1, -1
    aget-object v2, p0, v1
    instance-of v2, v2, Ljava/lang/Number;
    if-nez v2, :next
    aget-object v2, p0, v1
    invoke-static {v2}, Lh/Trace;->digest(Ljava/lang/Object;)I
    move-result v2
    mul-int/lit8 v0, v0, 31
    add-int/2addr v0, v2
    goto :next
    :done
    invoke-static {v0}, Lh/Trace;->log(I)V
    return-void
.end method

# Hashes an object's identity with its fields or elements.
.method private static digest(Ljava/lang/Object;)I
    .locals 3
    invoke-static {p0}, Lh/Trace;->identify(Ljava/lang/Object;)I
    move-result v0
    if-eqz p0, :done
    instance-of v1, p0, Lw/Base;
    if-eqz v1, :array
    invoke-virtual {p0}, Lw/Base;->digest()I
    move-result v1
    xor-int/2addr v0, v1
    return v0
    :array
    invoke-virtual {p0}, Ljava/lang/Object;->getClass()Ljava/lang/Class;
    move-result-object v1
    invoke-virtual {v1}, Ljava/lang/Class;->isArray()Z
    move-result v1
    if-eqz v1, :done
    invoke-static {p0}, Ljava/lang/reflect/Array;->getLength(Ljava/lang/Object;)I
    move-result v1
    :next
    if-eqz v1, :done
    add-int/lit8 v1, v1, -1
    invoke-static {p0, v1}, Ljava/lang/reflect/Array;->get(Ljava/lang/Object;I)Ljava/lang/Object;
    move-result-object v2
    invoke-static {v2}, Lh/Trace;->identify(Ljava/lang/Object;)I
    move-result v2
    mul-int/lit8 v0, v0, 31
    add-int/2addr v0, v2
    goto :next
    :done
    return v0
.end method

# Strings and boxes count by value, classes by name, everything else by its number.
.method public static identify(Ljava/lang/Object;)I
    .locals 2
    if-nez p0, :object
    const/4 v0, 0
    return v0
    :object
    instance-of v0, p0, Ljava/lang/Class;
    if-eqz v0, :instance
    invoke-virtual {p0}, Ljava/lang/Class;->getName()Ljava/lang/String;
    move-result-object p0
    :instance
    instance-of v0, p0, Ljava/lang/String;
    instance-of v1, p0, Ljava/lang/Number;
    or-int/2addr v0, v1
    instance-of v1, p0, Ljava/lang/Boolean;
    or-int/2addr v0, v1
    instance-of v1, p0, Ljava/lang/Character;
    or-int/2addr v0, v1
    if-eqz v0, :numbered
    invoke-virtual {p0}, Ljava/lang/Object;->hashCode()I
    move-result v0
    return v0
    :numbered
    sget-object v0, Lh/Trace;->numbers:Ljava/util/IdentityHashMap;
    invoke-virtual {v0, p0}, Ljava/util/IdentityHashMap;->get(Ljava/lang/Object;)Ljava/lang/Object;
    move-result-object v1
    if-nez v1, :known
    invoke-virtual {v0}, Ljava/util/IdentityHashMap;->size()I
    move-result v1
    add-int/lit8 v1, v1, 1
    invoke-static {v1}, Ljava/lang/Integer;->valueOf(I)Ljava/lang/Integer;
    move-result-object v1
    invoke-virtual {v0, p0, v1}, Ljava/util/IdentityHashMap;->put(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;
    :known
    invoke-virtual {v1}, Ljava/lang/Object;->hashCode()I
    move-result v0
    return v0
.end method
