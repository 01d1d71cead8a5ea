<?xml version="1.0" encoding="UTF-8"?>
<testResults version="1.2">
<httpSample t="12" lt="11" ts="1772442000000" s="true" lb="GET &lt;/&gt;" rc="200" tn="Shoppers 1-1" by="512" na="4">
  <httpSample t="3" ts="1772442000001" s="true" lb="logo" rc="200"/>
  <cookies class="java.lang.String">sid=abc</cookies>
</httpSample>
<httpSample t="18" lt="17" ts="1772442001000" s="true" lb="GET &lt;/item/41&gt;" rc="200" tn="Shoppers 1-1" by="512" na="4"/>
<httpSample t="9" lt="8" ts="1772442002000" s="true" lb="GET &lt;/cart&gt;" rc="200" tn="Shoppers 1-1" by="512" na="4"/>
<httpSample t="640" lt="639" ts="1772442003000" s="true" lb="POST &lt;/checkout&gt;" rc="200" tn="Shoppers 1-1" by="512" na="4"/>
<httpSample t="21" lt="20" ts="1772442004000" s="false" lb="GET &lt;/item/7&gt;" rc="404" tn="Shoppers 1-1" by="512" na="4"/>
<httpSample t="11" lt="10" ts="1772442005000" s="true" lb="GET &lt;/&gt;" rc="200" tn="Shoppers 1-1" by="512" na="4"/>
</testResults>
