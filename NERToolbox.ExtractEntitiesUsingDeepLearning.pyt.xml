<metadata xml:lang="en">
  <Esri>
    <ArcGISFormat>1.0</ArcGISFormat>
  </Esri>
  <dataIdInfo>
    <idCitation>
      <resTitle>Extract Entities Using Deep Learning</resTitle>
    </idCitation>
    <idAbs>Runs a model over texts, and writes their entities as a table or, with a locator, as points.</idAbs>
  </dataIdInfo>
  <tool name="ExtractEntitiesUsingDeepLearning" displayname="Extract Entities Using Deep Learning" toolboxalias="ner">
    <summary>Runs a model over texts, and writes their entities as a table or, with a locator, as points.</summary>
    <parameters>
      <param name="in_folder" displayname="Input Folder or Table" type="Required" direction="Input" datatype="DEFolder or GPFeatureLayer or GPTableView or DEFeatureClass or DEFile" expression="in_folder">
        <dialogReference>A folder or zip of .txt, .pdf, .docx and .html files, one such file, or a table with a text field.</dialogReference>
      </param>
      <param name="out_table" displayname="Output Table" type="Required" direction="Output" datatype="DEFeatureClass or DETable or DEFile" expression="out_table">
        <dialogReference>The table or points: x.gdb/name, x.gpkg/name, x.gpkg, .shp, .dbf, .geojson or .csv.</dialogReference>
      </param>
      <param name="in_model_definition_file" displayname="Input Model Definition File" type="Required" direction="Input" datatype="DEFile or DEFolder or GPString" expression="in_model_definition_file">
        <dialogReference>A .dlpk, an .emd, a model folder, a Hugging Face id, or the ready-made english-places.</dialogReference>
      </param>
      <param name="model_arguments" displayname="Model Arguments" type="Optional" direction="Input" datatype="GPValueTable" expression="{model_arguments}">
        <dialogReference>Settings of the model, such as sequence_length (or seq_len), the number of tokens that it reads at once. Each kind of backbone has its own.</dialogReference>
      </param>
      <param name="batch_size" displayname="Batch Size" type="Optional" direction="Input" datatype="GPDouble" expression="{batch_size}">
        <dialogReference>The most texts that the network reads at once. When empty, it suits the processor. On a CPU it never changes the result.</dialogReference>
      </param>
      <param name="location_zone" displayname="Location Zone" type="Optional" direction="Input" datatype="GPString" expression="{location_zone}">
        <dialogReference>The area that the reports are about, such as Dover, DE. It is added to a service's queries, narrows world, and picks among the towns of a local locator.</dialogReference>
      </param>
      <param name="in_locator" displayname="Input Locator" type="Optional" direction="Input" datatype="DEAddressLocator or DEFile or GPString" expression="{in_locator}">
        <dialogReference>A file from Build Locator, or world for the built-in towns, regions and countries: both work offline. Or a service that is sent each address: a GeocodeServer URL, a geopy service such as nominatim, or, in ArcGIS, a .loc locator.</dialogReference>
      </param>
      <param name="text_field" displayname="Text Field" type="Optional" direction="Input" datatype="Field" expression="{text_field}">
        <dialogReference>The field that holds the text, when the input is a table. A field named Text is found by itself.</dialogReference>
      </param>
      <param name="address_entity" displayname="Address Entity" type="Optional" direction="Input" datatype="GPString" expression="{address_entity}">
        <dialogReference>The label to geocode, instead of the model's own.</dialogReference>
      </param>
      <param name="id_field" displayname="ID Field" type="Optional" direction="Input" datatype="Field" expression="{id_field}">
        <dialogReference>The field of an input table that fills Source_ID. When empty, the row's own id.</dialogReference>
      </param>
      <param name="include_text" displayname="Include the text" type="Optional" direction="Input" datatype="GPBoolean" expression="{include_text}">
        <dialogReference>Copy each document's text into the output and the map.</dialogReference>
      </param>
      <param name="primary_only" displayname="One point for each document" type="Optional" direction="Input" datatype="GPBoolean" expression="{primary_only}">
        <dialogReference>Keep only the row of each document's primary location, for hot-spot analysis.</dialogReference>
      </param>
      <param name="out_mentions" displayname="Output Mentions" type="Optional" direction="Output" datatype="DEFeatureClass or DETable or DEFile" expression="{out_mentions}">
        <dialogReference>A table with one row for each mention: its label, value, offsets and confidence.</dialogReference>
      </param>
      <param name="min_confidence" displayname="Minimum Confidence" type="Optional" direction="Input" datatype="GPDouble" expression="{min_confidence}">
        <dialogReference>Leave out entities of lower confidence, from 0 to 1.</dialogReference>
      </param>
      <param name="locator_arguments" displayname="Locator Arguments" type="Optional" direction="Input" datatype="GPValueTable" expression="{locator_arguments}">
        <dialogReference>Settings of a geocoding service, such as domain, api_key, token or requests_per_second. The value env:NAME reads an environment variable, which keeps a key out of tool histories.</dialogReference>
      </param>
      <param name="min_match_level" displayname="Coarsest Match" type="Optional" direction="Input" datatype="GPString" expression="{min_match_level}">
        <dialogReference>The coarsest kind of match that gets a point. When empty: country for world; place for a service; for a local locator, a street or place that reaches at most 500 m from its point.</dialogReference>
      </param>
      <param name="date_entity" displayname="Date Entity" type="Optional" direction="Input" datatype="GPString" expression="{date_entity}">
        <dialogReference>The label whose words, such as Tuesday night, become a typed Event_time.</dialogReference>
      </param>
      <param name="reference_date" displayname="Reference Date" type="Optional" direction="Input" datatype="GPString" expression="{reference_date}">
        <dialogReference>The input field or the label that holds the report's own date. Without it, a relative date stays empty.</dialogReference>
      </param>
      <param name="date_order" displayname="Date Order" type="Optional" direction="Input" datatype="GPString" expression="{date_order}">
        <dialogReference>Whether 03/04 is in March (MDY) or April (DMY). When empty, the input's other dates decide, or else MDY.</dialogReference>
      </param>
      <param name="out_map" displayname="Output Map" type="Optional" direction="Output" datatype="DEFile" expression="{out_map}">
        <dialogReference>An HTML map of the points, with each report in a popup. It works without a network.</dialogReference>
      </param>
      <param name="encoding" displayname="Text Encoding" type="Optional" direction="Input" datatype="GPString" expression="{encoding}">
        <dialogReference>The encoding of text and CSV files, such as cp1251 or shift_jis. When empty, UTF-8, UTF-16 and the Windows code page are told apart.</dialogReference>
      </param>
      <param name="out_review" displayname="Output Texts to Review" type="Optional" direction="Output" datatype="DEFile" expression="{out_review}">
        <dialogReference>The least certain texts with their labels, to correct and train on: .csv for a spreadsheet, .jsonl for doccano, or .json for Label Studio.</dialogReference>
      </param>
      <param name="review_count" displayname="Number of Texts to Review" type="Optional" direction="Input" datatype="GPLong" expression="{review_count}">
        <dialogReference>The number of texts in that file.</dialogReference>
      </param>
    </parameters>
  </tool>
</metadata>
