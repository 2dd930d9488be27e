# The harness sets SDK_INT before each call, to the minimum SDK or above.
.class public Landroid/os/Build$VERSION;
.super Ljava/lang/Object;

.field public static SDK_INT:I
