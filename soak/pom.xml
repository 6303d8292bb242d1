<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.highwater</groupId>
    <artifactId>highwater-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>soak</artifactId>
  <description>A long run of random faults on real servers. Start it with soak/run.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.highwater</groupId>
      <artifactId>sdk-runtime</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.highwater</groupId>
      <artifactId>sink-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.highwater</groupId>
      <artifactId>dedupe-redis</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.highwater</groupId>
      <artifactId>capture-agent</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.highwater</groupId>
      <artifactId>local-servers</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
