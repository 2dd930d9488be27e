.class public LNone;
.super Ljava/lang/Object;
.field public static value:I
.method public static idle()V
  .locals 0
  return-void
.end method

.class public LQuiet;
.super Ljava/lang/Object;
.field public static value:I
.method static constructor <clinit>()V
  .locals 1
  const/4 v0, 1
  sput v0, LQuiet;->value:I
  return-void
.end method
.method public static idle()V
  .locals 0
  return-void
.end method

.class public LLoud;
.super Ljava/lang/Object;
.field public static big:J
.field private static hidden:I
.field public static volatile racy:I
.field public static value:I
.method static constructor <clinit>()V
  .locals 1
  invoke-static {}, Lgone/Log;->log()V
  return-void
.end method
.method public constructor <init>()V
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  return-void
.end method
.method public static idle()V
  .locals 0
  return-void
.end method
.method public member()V
  .locals 0
  return-void
.end method
.method public static own()I
  .locals 1
  sget v0, LLoud;->value:I
  return v0
.end method

.class public LReads;
.super Ljava/lang/Object;
.method static constructor <clinit>()V
  .locals 1
  sget v0, LNone;->value:I
  return-void
.end method

.class public LWrites;
.super Ljava/lang/Object;
.method static constructor <clinit>()V
  .locals 1
  const/4 v0, 1
  sput v0, LNone;->value:I
  return-void
.end method

.class public LThrows;
.super Ljava/lang/Object;
.method static constructor <clinit>()V
  .locals 1
  const/4 v0, 0
  div-int/2addr v0, v0
  return-void
.end method

.class public LSpins;
.super Ljava/lang/Object;
.method static constructor <clinit>()V
  .locals 1
  :again
  const/4 v0, 0
  if-eqz v0, :again
  return-void
.end method

.class public LWakesQuiet;
.super Ljava/lang/Object;
.method static constructor <clinit>()V
  .locals 1
  invoke-static {}, LQuiet;->idle()V
  return-void
.end method

.class public LWakesLoud;
.super Ljava/lang/Object;
.method static constructor <clinit>()V
  .locals 1
  invoke-static {}, LLoud;->idle()V
  return-void
.end method

.class public LPing;
.super Ljava/lang/Object;
.method static constructor <clinit>()V
  .locals 1
  invoke-static {}, LPong;->idle()V
  return-void
.end method
.method public static idle()V
  .locals 0
  return-void
.end method

.class public LPong;
.super Ljava/lang/Object;
.method static constructor <clinit>()V
  .locals 1
  invoke-static {}, LPing;->idle()V
  return-void
.end method
.method public static idle()V
  .locals 0
  return-void
.end method

.class public final enum LColor;
.super Ljava/lang/Enum;
.field public static final enum RED:LColor;
.field private static final VALUES:[LColor;
.method static constructor <clinit>()V
  .locals 3
  new-instance v0, LColor;
  const-string v1, "RED"
  const/4 v2, 0
  invoke-direct {v0, v1, v2}, LColor;-><init>(Ljava/lang/String;I)V
  sput-object v0, LColor;->RED:LColor;
  invoke-static {}, LColor;->all()[LColor;
  move-result-object v0
  sput-object v0, LColor;->VALUES:[LColor;
  return-void
.end method
.method private constructor <init>(Ljava/lang/String;I)V
  .locals 0
  invoke-direct {p0, p1, p2}, Ljava/lang/Enum;-><init>(Ljava/lang/String;I)V
  return-void
.end method
.method private static all()[LColor;
  .locals 3
  const/4 v0, 1
  new-array v0, v0, [LColor;
  const/4 v1, 0
  sget-object v2, LColor;->RED:LColor;
  aput-object v2, v0, v1
  return-object v0
.end method

.class public LEmptyChild;
.super LLoud;
.field public static mine:I
.method public static idle()V
  .locals 0
  return-void
.end method

.class public LQuietChild;
.super LLoud;
.field public static mine:I
.method static constructor <clinit>()V
  .locals 1
  const/4 v0, 1
  sput v0, LQuietChild;->mine:I
  return-void
.end method

.class public LValuedChild;
.super LLoud;
.field private static mine:I = 1

.class public interface abstract LLoudPlain;
.super Ljava/lang/Object;
.method static constructor <clinit>()V
  .locals 1
  invoke-static {}, Lgone/Log;->log()V
  return-void
.end method
.method public abstract work()V
.end method

.class public interface abstract LLoudDefault;
.super Ljava/lang/Object;
.method static constructor <clinit>()V
  .locals 1
  invoke-static {}, Lgone/Log;->log()V
  return-void
.end method
.method public work()V
  .locals 0
  return-void
.end method
.method public static idle()V
  .locals 0
  return-void
.end method

.class public interface abstract LSubinterface;
.super Ljava/lang/Object;
.implements LLoudDefault;

.class public abstract LHasPlain;
.super Ljava/lang/Object;
.implements LLoudPlain;

.class public LHasDefault;
.super Ljava/lang/Object;
.implements LSubinterface;

.class public LLeaks;
.super Ljava/lang/Object;
.field public static value:I
.method static constructor <clinit>()V
  .locals 1
  new-instance v0, LLeaks;
  invoke-direct {v0}, LLeaks;-><init>()V
  invoke-static {v0}, Lgone/Log;->keep(Ljava/lang/Object;)V
  return-void
.end method
.method public constructor <init>()V
  .locals 0
  invoke-direct {p0}, Ljava/lang/Object;-><init>()V
  return-void
.end method
.method public static idle()V
  .locals 0
  return-void
.end method
.method public member()V
  .locals 0
  return-void
.end method

.class public LScreen;
.super Landroid/app/Dialog;
.method public static idle()V
  .locals 0
  return-void
.end method

.class public LUser;
.super Ljava/lang/Object;
.method public static readQuiet()I
  .locals 1
  sget v0, LQuiet;->value:I
  return v0
.end method
.method public static readLoud()I
  .locals 1
  sget v0, LLoud;->value:I
  return v0
.end method
