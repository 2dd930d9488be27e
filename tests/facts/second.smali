.class public final Lp/Base;
.super Ljava/lang/Object;
.field public other:I

.class public final Lf/Feature;
.super Ljava/lang/Object;
.field public open:I

.class public Lp/Guest;
.super Ljava/lang/Object;

.class public LFar;
.super Ljava/lang/Object;
.method public static read()J
  .locals 2
  sget-wide v0, LLoud;->big:J
  return-wide v0
.end method
