<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.highwater</groupId>
    <artifactId>highwater-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>sdk-api</artifactId>
  <description>What users see of a change, and the seams that sinks and feeds implement.</description>

  <properties>
    <module.name>dev.highwater</module.name>
  </properties>
</project>
