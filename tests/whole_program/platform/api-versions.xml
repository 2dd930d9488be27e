<?xml version="1.0" encoding="utf-8"?>
<api version="3">
  <class name="android/os/SystemClock" since="1">
    <extends name="java/lang/Object"/>
    <method name="uptimeMillis()J"/>
    <method name="newerMillis()J" since="29"/>
  </class>
</api>
