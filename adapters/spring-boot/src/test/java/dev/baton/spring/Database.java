package dev.baton.spring;

import java.util.List;
import javax.sql.DataSource;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.support.TransactionTemplate;

/** A real database with Spring's transactions, which the applications of one test share. */
@EnableTransactionManagement(proxyTargetClass = true)
class Database {
    @Bean
    DataSource dataSource(Environment environment) {
        String test = environment.getRequiredProperty("baton.connect-string").replaceAll(".*/", "");
        return new DriverManagerDataSource("jdbc:h2:mem:" + test + ";DB_CLOSE_DELAY=-1");
    }

    @Bean
    PlatformTransactionManager transactionManager(DataSource source) {
        return new DataSourceTransactionManager(source);
    }

    @Bean
    TransactionTemplate transactions(PlatformTransactionManager manager) {
        return new TransactionTemplate(manager);
    }

    @Bean
    JdbcTemplate jdbc(DataSource source) {
        JdbcTemplate jdbc = new JdbcTemplate(source);
        jdbc.execute("create table if not exists entries (text varchar)");
        jdbc.execute("create table if not exists counter as select 0 as n");
        return jdbc;
    }

    static List<String> entries(ApplicationContext app) {
        return app.getBean(JdbcTemplate.class).queryForList("select text from entries", String.class);
    }
}
