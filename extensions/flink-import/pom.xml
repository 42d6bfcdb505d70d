<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.strobe</groupId>
    <artifactId>strobe-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>strobe-flink-import</artifactId>
  <description>Starts a job from a savepoint of Beam's Flink runner.</description>

  <dependencies>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-runner</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-sdks-java-core</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-test-support</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
