"""Scrapy components that all spiders share."""
