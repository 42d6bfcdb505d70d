<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.strobe</groupId>
    <artifactId>strobe-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>strobe-execution</artifactId>
  <description>Plans, tasks, exchanges, watermarks, epochs and the local schedulers.</description>

  <dependencies>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-state</artifactId>
    </dependency>
  </dependencies>
</project>
