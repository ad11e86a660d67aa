package dev.baton.example.orders;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cloud.client.loadbalancer.LoadBalanced;
import org.springframework.context.annotation.Bean;
import org.springframework.web.client.RestClient;

@SpringBootApplication
public class OrderService {
    public static void main(String[] args) {
        SpringApplication.run(OrderService.class, args);
    }

    /** Its clients find hosts such as "stock" in Baton's route table. */
    @Bean
    @LoadBalanced
    RestClient.Builder restClient() {
        return RestClient.builder();
    }
}
