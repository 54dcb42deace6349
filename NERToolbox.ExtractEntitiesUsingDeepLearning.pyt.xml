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
        <dialogReference>A folder or zip of documents, such as .txt, .pdf, .docx and e-mails; one such file; or a table with a text field.</dialogReference>
      </param>
      <param name="out_table" displayname="Output Table" type="Required" direction="Output" datatype="DEFile or DEFeatureClass or DETable" expression="out_table">
        <dialogReference>The table or points: x.gdb/name, x.gpkg/name, x.gpkg, .shp, .dbf, .geojson, .csv, .xlsx or .kml.</dialogReference>
      </param>
      <param name="in_model_definition_file" displayname="Input Model Definition File" type="Required" direction="Input" datatype="DEFile or DEFolder or GPString" expression="in_model_definition_file">
        <dialogReference>A .dlpk, an .emd, a model folder, a Hugging Face id, or a ready-made model: street-addresses, which finds addresses by the locator's street names, or english-places.</dialogReference>
      </param>
      <param name="model_arguments" displayname="Model Arguments" type="Optional" direction="Input" datatype="GPValueTable" expression="{model_arguments}">
        <dialogReference>Settings of the model, such as sequence_length (or seq_len), the number of tokens that it reads at once. Each kind of backbone has its own.</dialogReference>
      </param>
      <param name="batch_size" displayname="Batch Size" type="Optional" direction="Input" datatype="GPDouble" expression="{batch_size}">
        <dialogReference>The most texts that the network reads at once. When empty, it suits the processor. On a CPU it never changes the result.</dialogReference>
      </param>
      <param name="location_zone" displayname="Location Zone" type="Optional" direction="Input" datatype="GPString" expression="{location_zone}">
        <dialogReference>The area that the reports are about, such as Dover, DE, or several areas separated by semicolons. It is added to a service's queries, narrows world, and picks among the towns of a local locator.</dialogReference>
      </param>
      <param name="in_locator" displayname="Input Locator" type="Optional" direction="Input" datatype="DEAddressLocator or DEFile or GPString" expression="{in_locator}">
        <dialogReference>A file from Build Locator, or world for the built-in towns, regions and countries: both work offline. Or a service that is sent each address: a GeocodeServer URL, a geopy service such as nominatim, or, in ArcGIS, a .loc locator.</dialogReference>
      </param>
      <param name="text_field" displayname="Text Field" type="Optional" direction="Input" datatype="Field" expression="{text_field}">
        <dialogReference>The field that holds the text, when the input is a table. A field named Text is found by itself.</dialogReference>
      </param>
      <param name="address_entity" displayname="Address Entity" type="Optional" direction="Input" datatype="GPString" expression="{address_entity}">
        <dialogReference>The label or labels to geocode, instead of the model's own.</dialogReference>
      </param>
      <param name="id_field" displayname="ID Field" type="Optional" direction="Input" datatype="Field" expression="{id_field}">
        <dialogReference>The field of an input table that fills Source_ID, and by which an update knows a report. When empty, the row's own id.</dialogReference>
      </param>
      <param name="include_text" displayname="Include the text" type="Optional" direction="Input" datatype="GPBoolean" expression="{include_text}">
        <dialogReference>Copy each document's text into the output and the map.</dialogReference>
      </param>
      <param name="primary_only" displayname="One point for each document" type="Optional" direction="Input" datatype="GPBoolean" expression="{primary_only}">
        <dialogReference>Keep only the row of each document's primary location, for hot-spot analysis.</dialogReference>
      </param>
      <param name="out_mentions" displayname="Output Mentions" type="Optional" direction="Output" datatype="DEFile or DEFeatureClass or DETable" expression="{out_mentions}">
        <dialogReference>A table with one row for each mention: its label, value, offsets and confidence.</dialogReference>
      </param>
      <param name="min_confidence" displayname="Minimum Confidence" type="Optional" direction="Input" datatype="GPDouble" expression="{min_confidence}">
        <dialogReference>Leave out entities of lower confidence, from 0 to 1.</dialogReference>
      </param>
      <param name="locator_arguments" displayname="Locator Arguments" type="Optional" direction="Input" datatype="GPValueTable" expression="{locator_arguments}">
        <dialogReference>Settings of a geocoding service, such as domain, api_key, token or requests_per_second. The value env:NAME reads an environment variable, which keeps a key out of tool histories.</dialogReference>
      </param>
      <param name="min_match_level" displayname="Coarsest Match" type="Optional" direction="Input" datatype="GPString" expression="{min_match_level}">
        <dialogReference>The coarsest kind of match that gets a point. When empty: country for world; place for a service; for a local locator, a street that reaches at most 450 m from its point, or a place 500 m.</dialogReference>
      </param>
      <param name="date_entity" displayname="Date Entity" type="Optional" direction="Input" datatype="GPString" expression="{date_entity}">
        <dialogReference>The label whose words, such as Tuesday night, become a typed Event_time.</dialogReference>
      </param>
      <param name="reference_date" displayname="Reference Date" type="Optional" direction="Input" datatype="GPString" expression="{reference_date}">
        <dialogReference>The input field or the label that holds the report's own date. Without it, a relative date stays empty.</dialogReference>
      </param>
      <param name="date_order" displayname="Date Order" type="Optional" direction="Input" datatype="GPString" expression="{date_order}">
        <dialogReference>Whether 03/04 is in March (MDY) or April (DMY). When empty, the input's other dates decide, or else the country of the time zone.</dialogReference>
      </param>
      <param name="out_map" displayname="Output Map" type="Optional" direction="Output" datatype="DEFile" expression="{out_map}">
        <dialogReference>An HTML map with a list of the reports, a search and filters. It works without a network.</dialogReference>
      </param>
      <param name="encoding" displayname="Text Encoding" type="Optional" direction="Input" datatype="GPString" expression="{encoding}">
        <dialogReference>The encoding of text and CSV files, such as cp1251 or shift_jis. When empty, UTF-8, UTF-16 and the Windows code page are told apart.</dialogReference>
      </param>
      <param name="out_review" displayname="Output Texts to Review" type="Optional" direction="Output" datatype="DEFile" expression="{out_review}">
        <dialogReference>Texts with the model's labels, to correct and train on: .html for the labelling page, .csv for a spreadsheet, .jsonl for doccano, or .json for Label Studio.</dialogReference>
      </param>
      <param name="review_count" displayname="Number of Texts to Review" type="Optional" direction="Input" datatype="GPLong" expression="{review_count}">
        <dialogReference>The number of texts in that file.</dialogReference>
      </param>
      <param name="address_field" displayname="Address Field" type="Optional" direction="Input" datatype="Field" expression="{address_field}">
        <dialogReference>The input's field that holds the report's own address. It is tried first, and the text when it gets no point.</dialogReference>
      </param>
      <param name="update_output" displayname="Update the output" type="Optional" direction="Input" datatype="GPBoolean" expression="{update_output}">
        <dialogReference>Bring the output up to date, or make it if it is missing. New reports are added and changed ones are read again. Other reports, and all work done by hand, stay.</dialogReference>
      </param>
      <param name="categories" displayname="Categories" type="Optional" direction="Input" datatype="GPFeatureLayer or GPTableView or DEFeatureClass or DEFile" expression="{categories}">
        <dialogReference>A table with the fields Term and Category, and optionally Label. The categories whose terms are in a document's entities fill its field Category.</dialogReference>
      </param>
      <param name="out_unmatched" displayname="Output Unmatched Addresses" type="Optional" direction="Output" datatype="DEFile or DEFeatureClass or DETable" expression="{out_unmatched}">
        <dialogReference>The distinct addresses that got no point, commonest first. Write a right address or coordinates beside one, and give the table to Build Locator.</dialogReference>
      </param>
      <param name="time_zone" displayname="Time Zone" type="Optional" direction="Input" datatype="GPString" expression="{time_zone}">
        <dialogReference>Where the events happen, as an IANA name such as America/Chicago. When empty, the zone of the locator's area, or else this machine's.</dialogReference>
      </param>
    </parameters>
  </tool>
</metadata>
