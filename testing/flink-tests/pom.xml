<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.strobe</groupId>
    <artifactId>strobe-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>strobe-flink-tests</artifactId>
  <description>Tests of jobs that start on Flink and finish on Strobe.</description>

  <dependencies>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-flink-import</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-kafka</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-test-support</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-sdks-java-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-sdks-java-io-kafka</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-local-kafka</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Flink, Kafka and the tests share one network, which has only the loopback interface. -->
          <jvm>${project.basedir}/../../bin/java-on-loopback</jvm>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
