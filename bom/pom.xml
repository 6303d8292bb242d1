<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: a service that imports this keeps its own versions of all other libraries. -->
  <groupId>dev.highwater</groupId>
  <artifactId>highwater-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>Highwater BOM</name>
  <description>One version for all of Highwater's published modules.</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.highwater</groupId>
        <artifactId>sdk-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.highwater</groupId>
        <artifactId>event-formats</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.highwater</groupId>
        <artifactId>rocketmq-access</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.highwater</groupId>
        <artifactId>sdk-runtime</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.highwater</groupId>
        <artifactId>sdk-test</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.highwater</groupId>
        <artifactId>sink-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.highwater</groupId>
        <artifactId>sink-bigquery</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.highwater</groupId>
        <artifactId>dedupe-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.highwater</groupId>
        <artifactId>capture-agent</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.highwater</groupId>
        <artifactId>sdk-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.highwater</groupId>
        <artifactId>local-servers</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- Lets mvn spotless:apply pass over this module. -->
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
