# Lifting: every family of instructions, exceptions, monitors, and the faults of invalid code.
# Each method that lifts is also printed, parsed, lowered and verified. The nops make it shrink.
# MIN-SDK: 25

.class public LLift;
.super LBase;

.method static constants()V
  .registers 300
  const/4 v0, -8                          # CHECK: = const #-8
  const/16 v0, 300                        # CHECK-NEXT: = const #300
  const v0, 0x12345678                    # CHECK-NEXT: $narrow = const #305419896
  move/16 v299, v0                        # CHECK-NEXT: $far = move $narrow
  move/from16 v1, v299                    # CHECK-NEXT: = move $far
  const/high16 v0, 0x80000000             # CHECK-NEXT: = const #-2147483648
  const-wide/16 v0, -1                    # CHECK-NEXT: = const-wide #-1
  const-wide/32 v0, 0x10000               # CHECK-NEXT: = const-wide #65536
  const-wide v0, 0x100000001L             # CHECK-NEXT: = const-wide #4294967297
  const-wide/high16 v0, 0x1000000000000L  # CHECK-NEXT: $wide = const-wide #281474976710656
  move-wide v1, v0                        # CHECK-NEXT: $overlap = move-wide $wide
  move-wide/16 v298, v1                   # CHECK-NEXT: = move-wide $overlap
  const-string v0, "a\u0000\u00e9"        # CHECK-NEXT: = const-string "a\c0\80\c3\a9"
  const-string/jumbo v0, "b"              # CHECK-NEXT: = const-string "b"
  const-class v0, [LBase;                 # CHECK-NEXT: $class = const-class [LBase;
  move-object/16 v299, v0                 # CHECK-NEXT: = move-object $class
  const-method-type v0, (I)V              # CHECK-NEXT: = const-method-type (I)V
  const-method-handle v0, invoke-static@LT;->effect()V  # CHECK-NEXT: = const-method-handle
  return-void
.end method

.method static arithmetic(IJFD)D
  .registers 8
  nop
  nop
  sub-int v0, p0, p0           # CHECK: v4 = sub-int v0 v0
  shl-int/2addr v0, p0         # CHECK-NEXT: v5 = shl-int v4 v0
  rsub-int v0, v0, 1000        # CHECK-NEXT: v6 = sub-int v5 #1000
  div-int/lit8 v0, v0, -2      # CHECK-NEXT: v7 = div-int v6 #-2
  int-to-char v0, v0           # CHECK-NEXT: v8 = int-to-char v7
  ushr-long/2addr p1, v0       # CHECK-NEXT: v9 = ushr-long v1 v8
  not-long v0, p1              # CHECK-NEXT: v10 = not-long v9
  cmp-long p0, v0, p1          # CHECK-NEXT: v11 = cmp-long v10 v9
  rem-float/2addr p3, p3       # CHECK-NEXT: v12 = rem-float v2 v2
  cmpg-float p0, p3, p3        # CHECK-NEXT: v13 = cmpg-float v12 v12
  float-to-double v0, p3       # CHECK-NEXT: v14 = float-to-double v12
  div-double v0, p4, v0        # CHECK-NEXT: v15 = div-double v3 v14
  return-wide v0               # CHECK-NEXT: return-wide v15
.end method

.method static arrays(I[J)[I
  .registers 8
  nop
  nop
  aget-wide v0, p1, p0                   # CHECK: v2 = aget-wide v1 v0
  aput-wide v0, p1, p0                   # CHECK-NEXT: aput-wide v1 v0 v2
  array-length v0, p1                    # CHECK-NEXT: $length = array-length v1
  new-array v1, v0, [S                   # CHECK-NEXT: $array = new-array $length [S
  fill-array-data v1, :data              # CHECK-NEXT: fill-array-data $array 0300,0002,0002,0000,0001,ffff
  aget-short v1, v1, p0                  # CHECK-NEXT: $short = aget-short $array v0
  filled-new-array {v1, p0}, [I          # CHECK-NEXT: filled-new-array $short v0 [I
  filled-new-array/range {v0 .. v1}, [I  # CHECK-NEXT: $filled = filled-new-array $length $short [I
  move-result-object v0
  return-object v0                       # CHECK-NEXT: return-object $filled
  :data
  .array-data 2
    1s
    -1s
  .end array-data
.end method

.method static objects(Ljava/lang/Object;)Z
  .registers 4
  nop
  nop
  move-object v2, p0                 # CHECK: v1 = move-object v0
  check-cast p0, LT;                 # CHECK-NEXT: v2 = check-cast v0 LT;
  iget-wide v0, p0, LT;->w:J         # CHECK-NEXT: v3 = iget-wide v2 LT;.w:J
  iput-wide v0, p0, LT;->w:J         # CHECK-NEXT: iput-wide v2 v3 LT;.w:J
  sget v0, LT;->count:I              # CHECK-NEXT: $count = sget LT;.count:I
  sput v0, LT;->flag:I               # CHECK-NEXT: sput $count LT;.flag:I
  new-instance v0, LBase;            # CHECK-NEXT: $new = new-instance LBase;
  invoke-direct {v0}, LBase;-><init>()V  # CHECK-NEXT: invoke-direct $new LBase;.<init>:()V
  instance-of v0, v2, LFace;         # CHECK-NEXT: = instance-of v1 LFace;
  return v0
.end method

.method calls(JLFace;Ljava/lang/invoke/MethodHandle;)I
  .registers 6
  nop
  nop
  invoke-super {p0}, LBase;->hashCode()I    # CHECK: = invoke-super v0 LBase;.hashCode:()I
  invoke-virtual/range {p0 .. p2}, LBase;->wait(J)V  # CHECK-NEXT: invoke-virtual v0 v1 LBase;.wait:(J)V
  invoke-interface {p3}, LFace;->act()V     # CHECK-NEXT: invoke-interface v2 LFace;.act:()V
  invoke-static {p1, p2}, LT;->use(J)V      # CHECK-NEXT: invoke-static v1 LT;.use:(J)V
  invoke-polymorphic {p4, p1, p2}, Ljava/lang/invoke/MethodHandle;->invoke([Ljava/lang/Object;)Ljava/lang/Object;, (J)J
  move-result-wide p1                       # CHECK-NEXT: $long = invoke-polymorphic v3 v1 Ljava* (J)J
  invoke-custom {p1, p2}, site("run", (J)I)@LT;->link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;
  move-result v0                            # CHECK-NEXT: $int = invoke-custom $long #0
  return v0                                 # CHECK-NEXT: return $int
.end method

.method static branches(II)I
  .registers 2
  :again                      # CHECK: b1:
  add-int/lit8 p0, p0, 1      # CHECK-NEXT: $old = phi
  if-lt p0, p1, :again        # CHECK-NEXT: $new = add-int $old #1
  packed-switch p0, :packed   # CHECK-NEXT: if-lt $new v1 b1 else
  sparse-switch p1, :sparse   # CHECK: switch $new 5:* 6:b1 else
  if-gez p1, :end
  goto/32 :again
  invoke-static {}, LT;->effect()V  # CHECK-NOT: invoke-static
  :end
  return p0
  :packed
  .packed-switch 5
    :end
    :again
  .end packed-switch
  :sparse
  .sparse-switch
    -9 -> :end
    900 -> :again
  .end sparse-switch
.end method

# The handler sees v0 as it was before the instruction that threw.
.method static handlerSeesOldValues(I)I
  .registers 2
  nop
  nop
  const/4 v0, 1            # CHECK: v1 = const #1
  :start
  .line 5
  div-int v0, v0, p0       # CHECK-NEXT: v2 = div-int v1 v0 @5
  .line 6                  # CHECK: catch Ljava/lang/ArithmeticException; b1
  div-int v0, v0, p0       # CHECK: = phi b0:v1 b3:v2
  :end                     # CHECK: = div-int v2 v0 @6
  .catch Ljava/lang/ArithmeticException; {:start .. :end} :handler
  neg-int v0, v0
  :handler
  return v0
.end method

.method monitors()V
  .registers 3
  nop
  nop
  move-object v1, p0
  monitor-enter v1         # CHECK: monitor-enter $lock
  :start
  invoke-static {}, LT;->effect()V  # CHECK: catch * b2
  monitor-exit v1
  return-void
  :handler
  move-exception v0        # CHECK: b2:
  monitor-exit v1          # CHECK-NEXT: $error = move-exception
  :end                     # CHECK: monitor-exit $lock
  .catchall {:start .. :end} :handler
  throw v0                 # CHECK: throw $error
  # DEX: monitor-enter $register
  # DEX: monitor-exit $register
  # DEX: monitor-exit $register
.end method

# Names go, and lines stay.
# DEX: entry @10
# DEX-NOT: with names
.method static lines(I)V
  .registers 1
  .param p0, "count"
  .line 10
  nop
  neg-int p0, p0
  .line 20
  invoke-static {}, LT;->effect()V  # DEX: @20
  .line 15
  invoke-static {}, LT;->effect()V  # DEX: @15
  return-void
.end method

# Without a table, an instruction's old offset is its line.
# MIN-SDK: 26
.method static offsetsAsLines()V
  .registers 1
  const v0, 1
  const v0, 1
  const v0, 1
  const v0, 1
  invoke-static {}, LT;->effect()V  # DEX: @12
  return-void
.end method

# Invalid code is passed through, with the place and the reason.

# OUTCOME: input fault: at offset 0x0: it writes a register outside the frame
.method static pairPastTheFrame()V
  .registers 1
  const-wide/16 v0, 1
  return-void
.end method

# OUTCOME: input fault: at offset 0x0: it names a register outside the frame
.method static pastTheFrame()V
  .registers 1
  const/4 v5, 1
  return-void
.end method

# OUTCOME: input fault: at offset 0x0: it reads a register that may not be set
.method static unset()I
  .registers 1
  return v0
.end method

# OUTCOME: input fault: at offset 0x3: it reads a register pair as one register
.method static halfOverwritten()J
  .registers 2
  const-wide/16 v0, 1
  const/4 v1, 0
  return-wide v0
.end method

# OUTCOME: input fault: at offset 0x2: it reads a register pair as one register
.method static halfRead()I
  .registers 2
  const-wide/16 v0, 1
  return v1
.end method

# OUTCOME: input fault: at offset 0x0: it passes a wide argument in registers that are not adjacent
.method static splitPair(JI)V
  .registers 3
  invoke-static {p0, p2}, LT;->use(J)V
  return-void
.end method

# OUTCOME: input fault: at offset 0x0: it passes too few arguments
.method static tooFew(J)V
  .registers 2
  invoke-static {p0}, LT;->use(J)V
  return-void
.end method

# OUTCOME: input fault: at offset 0x0: it passes too many arguments
.method static tooMany(I)V
  .registers 1
  invoke-static {p0}, LT;->effect()V
  return-void
.end method

# OUTCOME: input fault: at offset 0x0: its move-result is of the wrong kind
.method static wrongResult()V
  .registers 1
  invoke-static {}, LT;->next()I
  move-result-object v0
  return-void
.end method

# OUTCOME: input fault: at offset 0x4: a move-result follows no call
.method static lateResult()V
  .registers 1
  invoke-static {}, LT;->next()I
  nop
  move-result v0
  return-void
.end method

# OUTCOME: input fault: at offset 0x5: a move-result follows no call
.method static resultIsATarget(I)V
  .registers 1
  if-eqz p0, :result
  invoke-static {}, LT;->next()I
  :result
  move-result p0
  return-void
.end method

# OUTCOME: input fault: at offset 0x0: move-exception is not in a handler
.method static exceptionFirst()V
  .registers 1
  move-exception v0
  return-void
.end method

# OUTCOME: input fault: at offset 0x3: move-exception is not in a handler
.method static fallsIntoHandler()V
  .registers 1
  :start
  invoke-static {}, LT;->effect()V
  :handler
  .catchall {:start .. :handler} :handler
  move-exception v0
  return-void
.end method

# OUTCOME: input fault: at offset 0x0: control runs off the end
.method static noEnd()V
  .registers 0
  invoke-static {}, LT;->effect()V
.end method

# OUTCOME: input fault: at offset 0x4: control runs into a payload
.method static intoPayload([I)V
  .registers 1
  fill-array-data p0, :data
  :data
  .array-data 4
    1
  .end array-data
.end method

# OUTCOME: input fault: at offset 0x0: it branches to itself
.method static zeroOffset()V
  .registers 0
  :self
  goto :self
.end method

# OUTCOME: input fault: an operand is of the wrong type at `return v0`
.method static wrongType(F)I
  .registers 1
  return p0
.end method

# Code that is valid only by a rule that depends on its registers is left alone.

# OUTCOME: left alone: it may rely on instance-of for a type
.method static narrowedByATest(LBase;)I
  .registers 2
  nop
  instance-of v0, p0, LLeft;  # DEX: instance-of v0 v1
  if-eqz v0, :other           # DEX-NEXT: if-eqz v0
  iget v0, p0, LLeft;->y:I
  :other
  return v0
.end method

# OUTCOME: left alone: it returns with a lock held
.method unbalanced()V
  .registers 1
  nop
  monitor-enter p0
  return-void
.end method

# OUTCOME: left alone
.method static fenced(Ljava/lang/Object;)V
  .registers 2
  move-object v0, p0
  invoke-static {}, LT;->effect()V
  invoke-static {v0}, Ljava/lang/ref/Reference;->reachabilityFence(Ljava/lang/Object;)V
  return-void
.end method

# Smaller code that some device gets wrong is not taken.
# RUN: shrink
# MIN-SDK: 23 24
# OUTCOME[23]: kept: some devices fail where it would call itself many times without a try
.method static recursive()V
  .registers 1
  const/4 v0, 0
  if-eqz v0, :calls
  :start
  invoke-static {}, LT;->effect()V
  :calls
  .catchall {:start .. :calls} :rethrow
  invoke-static {}, LLift;->recursive()V
  invoke-static {}, LLift;->recursive()V
  invoke-static {}, LLift;->recursive()V
  invoke-static {}, LLift;->recursive()V
  invoke-static {}, LLift;->recursive()V
  return-void
  :rethrow
  move-exception v0
  throw v0
.end method
