# Makes the arguments of a call from words: a letter, then a value.
#   I5 J5   int, long       F0 D0   float, double, by bits     Sabc   string
#   N       null            =2      the same as argument 2     Ow.Sub new object
#   4[I     array of that length (one digit)
.class public Lh/Arguments;
.super Ljava/lang/Object;

.method public static parse(Ljava/lang/String;)[Ljava/lang/Object;
    .locals 5
    const-string v0, " "
    invoke-virtual {p0, v0}, Ljava/lang/String;->split(Ljava/lang/String;)[Ljava/lang/String;
    move-result-object v0
    const/4 v1, 0
    aget-object v2, v0, v1
    invoke-static {v2}, Ljava/lang/Integer;->parseInt(Ljava/lang/String;)I
    move-result v2
    sput v2, Landroid/os/Build$VERSION;->SDK_INT:I
    array-length v2, v0
    add-int/lit8 v2, v2, -1
    new-array v3, v2, [Ljava/lang/Object;
    :next
    if-ge v1, v2, :done
    add-int/lit8 v4, v1, 1
    aget-object v4, v0, v4
    invoke-static {v4, v3, v1}, Lh/Arguments;->make(Ljava/lang/String;[Ljava/lang/Object;I)Ljava/lang/Object;
    move-result-object v4
    aput-object v4, v3, v1
    add-int/lit8 v1, v1, 1
    goto :next
    :done
    return-object v3
.end method

.method private static make(Ljava/lang/String;[Ljava/lang/Object;I)Ljava/lang/Object;
    .locals 3
    const/4 v0, 0
    invoke-virtual {p0, v0}, Ljava/lang/String;->charAt(I)C
    move-result v0
    const/4 v1, 1
    invoke-virtual {p0, v1}, Ljava/lang/String;->substring(I)Ljava/lang/String;
    move-result-object p0
    sparse-switch v0, :letters
    add-int/lit8 v0, v0, -48
    invoke-static {p0, v0, p2}, Lh/Arguments;->array(Ljava/lang/String;II)Ljava/lang/Object;
    move-result-object v0
    return-object v0
    :same
    invoke-static {p0}, Ljava/lang/Integer;->parseInt(Ljava/lang/String;)I
    move-result v0
    aget-object v0, p1, v0
    return-object v0
    :double
    invoke-static {p0}, Ljava/lang/Long;->parseLong(Ljava/lang/String;)J
    move-result-wide v0
    invoke-static {v0, v1}, Ljava/lang/Double;->longBitsToDouble(J)D
    move-result-wide v0
    invoke-static {v0, v1}, Ljava/lang/Double;->valueOf(D)Ljava/lang/Double;
    move-result-object v0
    return-object v0
    :float
    invoke-static {p0}, Ljava/lang/Integer;->parseInt(Ljava/lang/String;)I
    move-result v0
    invoke-static {v0}, Ljava/lang/Float;->intBitsToFloat(I)F
    move-result v0
    invoke-static {v0}, Ljava/lang/Float;->valueOf(F)Ljava/lang/Float;
    move-result-object v0
    return-object v0
    :int
    invoke-static {p0}, Ljava/lang/Integer;->valueOf(Ljava/lang/String;)Ljava/lang/Integer;
    move-result-object v0
    return-object v0
    :long
    invoke-static {p0}, Ljava/lang/Long;->valueOf(Ljava/lang/String;)Ljava/lang/Long;
    move-result-object v0
    return-object v0
    :null
    const/4 v0, 0
    return-object v0
    :object
    invoke-static {p0}, Ljava/lang/Class;->forName(Ljava/lang/String;)Ljava/lang/Class;
    move-result-object v0
    invoke-virtual {v0}, Ljava/lang/Class;->newInstance()Ljava/lang/Object;
    move-result-object v0
    instance-of v1, v0, Lw/Base;
    if-eqz v1, :made
    invoke-virtual {v0, p2}, Lw/Base;->scramble(I)V
    :made
    return-object v0
    :string
    return-object p0
    :letters
    .sparse-switch
        '=' -> :same
        'D' -> :double
        'F' -> :float
        'I' -> :int
        'J' -> :long
        'N' -> :null
        'O' -> :object
        'S' -> :string
    .end sparse-switch
.end method

# Elements differ from each other wherever a byte widens to their type.
.method private static array(Ljava/lang/String;II)Ljava/lang/Object;
    .locals 3
    invoke-static {p0}, Ljava/lang/Class;->forName(Ljava/lang/String;)Ljava/lang/Class;
    move-result-object v0
    invoke-virtual {v0}, Ljava/lang/Class;->getComponentType()Ljava/lang/Class;
    move-result-object v0
    invoke-static {v0, p1}, Ljava/lang/reflect/Array;->newInstance(Ljava/lang/Class;I)Ljava/lang/Object;
    move-result-object v0
    const-string v1, "[B[S[I[J[F[D"
    invoke-virtual {v1, p0}, Ljava/lang/String;->contains(Ljava/lang/CharSequence;)Z
    move-result v1
    if-eqz v1, :done
    :next
    if-eqz p1, :done
    add-int/lit8 p1, p1, -1
    mul-int/lit8 v1, p1, 77
    add-int/2addr v1, p2
    int-to-byte v1, v1
    invoke-static {v0, p1, v1}, Ljava/lang/reflect/Array;->setByte(Ljava/lang/Object;IB)V
    goto :next
    :done
    return-object v0
.end method
