<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: importing this must not change the versions of a user's other libraries. -->
  <groupId>dev.baton</groupId>
  <artifactId>baton-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>Baton BOM</name>
  <description>The versions of Baton's modules.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.baton</groupId>
        <artifactId>baton-session</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.baton</groupId>
        <artifactId>baton-locks</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.baton</groupId>
        <artifactId>baton-queues</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.baton</groupId>
        <artifactId>baton-election</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.baton</groupId>
        <artifactId>baton-schedules</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.baton</groupId>
        <artifactId>baton-shards</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.baton</groupId>
        <artifactId>baton-registry</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.baton</groupId>
        <artifactId>baton-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.baton</groupId>
        <artifactId>baton-testkit-recipes</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.baton</groupId>
        <artifactId>baton-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.baton</groupId>
        <artifactId>baton-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <!-- There is nothing to format here, but "mvn spotless:apply" must find the plugin in every module. -->
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
