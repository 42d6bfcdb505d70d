<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.strobe</groupId>
    <artifactId>strobe-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>strobe-cluster-tests</artifactId>
  <description>Jobs on a real Spark cluster, and checkpoints on real shared storage.</description>

  <dependencies>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-console</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-spark</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-s3</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-hadoop</artifactId>
      <scope>test</scope>
    </dependency>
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
      <artifactId>strobe-test-support</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- It only has to be built first. -->
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-spark-home</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client-minicluster</artifactId>
      <version>${hadoop.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Where the tests start their S3 server. Every process that they start inherits these. -->
          <environmentVariables>
            <AWS_ENDPOINT_URL_S3>http://127.0.0.1:8333</AWS_ENDPOINT_URL_S3>
            <AWS_ACCESS_KEY_ID>test</AWS_ACCESS_KEY_ID>
            <AWS_SECRET_ACCESS_KEY>test</AWS_SECRET_ACCESS_KEY>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Spark's pipelined shuffle listens on every interface, so the tests get a network of their own. -->
    <profile>
      <id>loopback-only</id>
      <activation>
        <os>
          <name>Linux</name>
        </os>
      </activation>
      <properties>
        <jvm>${project.basedir}/../../bin/java-on-loopback</jvm>
      </properties>
    </profile>
  </profiles>
</project>
