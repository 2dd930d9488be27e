.class public interface abstract Lp/Shape;
.super Ljava/lang/Object;
.field public static final SIDES:I
.method public abstract area()I
.end method

.class public Lp/Base;
.super Ljava/lang/Object;
.field public open:I
.field protected guarded:I
.field local:I
.field private secret:I
.field public final last:I
.field public volatile shared:I
.field public static count:I
.field public lost:Lgone/Type;
.method public overridable()I
  .locals 1
  const/4 v0, 1
  return v0
.end method
.method public final sealed()I
  .locals 1
  const/4 v0, 1
  return v0
.end method
.method private own()I
  .locals 1
  const/4 v0, 1
  return v0
.end method
.method public static helper()I
  .locals 1
  const/4 v0, 1
  return v0
.end method
.method static localHelper()I
  .locals 1
  const/4 v0, 1
  return v0
.end method

.class public final Lp/Leaf;
.super Lp/Base;
.implements Lp/Shape;
.method public area()I
  .locals 1
  const/4 v0, 1
  return v0
.end method

.class public Lp/Neighbour;
.super Ljava/lang/Object;

.class Lp/Local;
.super Ljava/lang/Object;
.field public open:I

.class public abstract Lp/Abstract;
.super Ljava/lang/Object;

.class public Lp/Finalized;
.super Ljava/lang/Object;
.method protected finalize()V
  .locals 0
  return-void
.end method

.class public Lp/FinalizedChild;
.super Lp/Finalized;

.class public Lq/Child;
.super Lp/Base;

.class public Lq/Grandchild;
.super Lq/Child;

.class public Lq/Stranger;
.super Ljava/lang/Object;

.class public Lp/Orphan;
.super Lgone/Type;
.field public open:I
.method public final sealed()I
  .locals 1
  const/4 v0, 1
  return v0
.end method

.class public Lp/Listener;
.super Lp/Base;
.implements Lgone/Interface;

.class public Lp/Screen;
.super Landroid/app/Dialog;

.class public Lp/Failure;
.super Ljava/lang/RuntimeException;

.class public Lp/Task;
.super Ljava/lang/Object;
.implements Ljava/lang/Runnable;
.method public run()V
  .locals 0
  return-void
.end method

.class public final Lorg/json/JSONObject;
.super Ljava/lang/Object;
.field public open:I
.method public static helper()I
  .locals 1
  const/4 v0, 1
  return v0
.end method

.class public Landroid/support/Compat;
.super Ljava/lang/Object;

.class public Lorg/apache/commons/codec/binary/Base64;
.super Ljava/lang/Object;

.class public Lorg/apache/commons/codec/binary/Base32;
.super Ljava/lang/Object;

.class public Lbad/ExtendsFinal;
.super Lp/Leaf;

.class public Lbad/ExtendsInterface;
.super Lp/Shape;

.class public Lbad/ImplementsClass;
.super Ljava/lang/Object;
.implements Lp/Base;

.class public Lbad/ExtendsLocal;
.super Lp/Local;

.class public Lbad/ExtendsString;
.super Ljava/lang/String;

.class public Lbad/OverridesFinal;
.super Lq/Child;
.method public sealed()I
  .locals 1
  const/4 v0, 1
  return v0
.end method

.class public Lbad/Descendant;
.super Lbad/OverridesFinal;

.class public Lbad/OverridesNotify;
.super Ljava/lang/Object;
.method public notify()V
  .locals 0
  return-void
.end method

.class public Lbad/HiddenArea;
.super Ljava/lang/Object;
.implements Lp/Shape;
.method protected area()I
  .locals 1
  const/4 v0, 1
  return v0
.end method

.class public Lbad/HiddenRun;
.super Ljava/lang/Object;
.implements Ljava/lang/Runnable;
.method run()V
  .locals 0
  return-void
.end method

.class public Lbad/RunsOffTheEnd;
.super Ljava/lang/Object;
.method public static broken()V
  .locals 0
  nop
.end method
.method public static helper()I
  .locals 1
  const/4 v0, 1
  return v0
.end method
