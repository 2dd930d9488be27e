.class public interface abstract Ljava/lang/Runnable;
.super Ljava/lang/Object;
.method public abstract run()V
.end method

.class public interface abstract Ljava/lang/annotation/Annotation;
.super Ljava/lang/Object;

.class public abstract Ljava/lang/Enum;
.super Ljava/lang/Object;
.implements Ljava/io/Serializable;

.class public interface abstract Landroid/os/Parcelable;
.super Ljava/lang/Object;

.class public Landroid/app/Service;
.super Ljava/lang/Object;
.method public stopSelf()V
  .registers 1
  return-void
.end method

.class public final Landroid/os/SystemClock;
.super Ljava/lang/Object;
.method public static native uptimeMillis()J
.end method
.method public static native newerMillis()J
.end method
