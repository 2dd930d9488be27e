# A subclass that dexmill never sees. It gives effects to a method that has none anywhere in the app.
.class public Lh/Foreign;
.super Lw/Base;
.implements Lw/Shape;

.method public constructor <init>()V
    .locals 0
    invoke-direct {p0}, Lw/Base;-><init>()V
    return-void
.end method

.method public quiet()I
    .locals 1
    invoke-virtual {p0}, Lw/Base;->bump()I
    move-result v0
    return v0
.end method

.method public area()I
    .locals 1
    invoke-virtual {p0}, Lw/Base;->bump()I
    move-result v0
    return v0
.end method
