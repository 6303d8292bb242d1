<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.highwater</groupId>
  <artifactId>benchmark-peers</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>The project and the peers that it is measured beside. Only benchmarks/run builds this.</description>

  <modules>
    <module>../..</module>
    <module>engine</module>
    <module>sink</module>
  </modules>
</project>
